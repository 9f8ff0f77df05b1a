#include "store/tables/results.hpp"
#include "store/base/format.hpp"

namespace bg {

std::string itemResultId(std::string_view batch, int64_t number) {
  return formatted("{}/{}", batch, number);
}

void insertResult(Transaction& transaction, std::string_view id, const StoredResult& result) {
  transaction->execute("INSERT OR REPLACE INTO results (id, refusal, content) VALUES (?, ?, ?)", id,
                       result.refusal, Blob{result.content});
}

std::optional<StoredResult> findResult(Database& database, std::string_view id) {
  Query row = database.query("SELECT content, refusal, retrieved FROM results WHERE id = ?", id);
  if (!row.next()) return std::nullopt;
  StoredResult result;
  row.into(result.content, result.refusal, result.retrieved);
  return result;
}

bool setRetrieved(Transaction& transaction, std::string_view id, bool retrieved) {
  return transaction->execute("UPDATE results SET retrieved = ?1 WHERE id = ?2 AND retrieved <> ?1",
                              retrieved, id) > 0;
}

}  // namespace bg
