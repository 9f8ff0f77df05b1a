#include "store/model/piped_input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "store/base/file.hpp"

namespace bg {

bool needsItsPipe(const Home& home, std::string_view id, const Recipe& recipe) {
  return recipe.input == Recipe::kPipedInput && access(home.input(id).c_str(), F_OK) != 0;
}

void releaseFromPipe(const Home& home, std::string_view id) {
  tryOpen(home.input(id), O_WRONLY | O_CREAT);
}

}  // namespace bg
