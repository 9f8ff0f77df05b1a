#include "runtime/delivery/message.hpp"

#include <fstream>

#include "tests/support/sandbox.hpp"
#include "tests/unit/awkward_texts.hpp"

namespace bg::test {

TEST_CASE_METHOD(Sandbox, "property: a notification is well-formed whatever its text") {
  std::string document;
  for (const std::string& text : awkwardTexts(3000)) {
    Task task{.id = "b00000000", .name = text, .outputPath = text};
    task.outcome = {Reason::Lost, text};
    document += notificationXml(task);
  }
  std::ofstream(work() + "/all.xml") << "<all>" << document << "</all>";
  CHECK(out("xmllint --xpath 'count(/all/*/*)' all.xml") == "21000");
}

}  // namespace bg::test
