#include "runtime/delivery/exact_json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

#include "store/base/format.hpp"

namespace bg {
namespace {

template <typename Json>
class ExactJsonBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit ExactJsonBuilder(Json& root) : next_(&root) {}

  bool null() override { return put(nullptr); }
  bool boolean(bool value) override { return put(value); }
  bool number_integer(int64_t value) override { return put(value); }
  bool number_unsigned(uint64_t value) override { return put(value); }
  bool number_float(double /*value*/, const std::string& text) override {
    std::vector<uint8_t> bytes(text.begin(), text.end());
    std::ranges::replace(bytes, ',', '.');  // The lexer writes the locale's decimal mark.
    return put(Json::binary(std::move(bytes)));
  }
  bool string(std::string& value) override { return put(std::move(value)); }
  bool binary(typename Json::binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return enter(Json::object()); }
  bool start_array(size_t /*size*/) override { return enter(Json::array()); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(std::string& name) override {
    next_ = &(*open_.back())[name];
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const typename Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool put(Json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }
  bool enter(Json empty) {
    put(std::move(empty));
    open_.push_back(next_);
    return true;
  }
  bool leave() {
    open_.pop_back();
    return true;
  }

  Json* next_;
  std::vector<Json*> open_;
};

template <typename Json>
bool holdsFraction(const Json& value) {
  if (!value.is_structured()) return value.is_binary() || value.is_number_float();
  return std::any_of(value.begin(), value.end(), holdsFraction<Json>);
}

}  // namespace

template <typename Json>
Json parseExactJson(std::string_view text) {
  Json value;
  ExactJsonBuilder<Json> builder(value);
  if (!Json::sax_parse(text, &builder)) value = nullptr;
  return value;
}

template <typename Json>
std::string exactJsonText(const Json& value) {
  if (!holdsFraction(value)) return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (value.is_binary()) return {value.get_binary().begin(), value.get_binary().end()};
  if (value.is_number_float()) {
    const auto number = value.template get<double>();
    return std::isfinite(number) && number != std::floor(number) ? formatted("{}", number)
                                                                 : value.dump();
  }
  std::string text(1, value.is_object() ? '{' : '[');
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (value.is_object()) text += exactJsonText(Json(member.key())) + ':';
    text += exactJsonText(*member) + ',';
  }
  text.back() = value.is_object() ? '}' : ']';
  return text;
}

template nlohmann::json parseExactJson(std::string_view);
template nlohmann::ordered_json parseExactJson(std::string_view);
template std::string exactJsonText(const nlohmann::json&);
template std::string exactJsonText(const nlohmann::ordered_json&);

}  // namespace bg
