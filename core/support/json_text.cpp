#include "core/support/json_text.h"

#include <set>

namespace passlens {
namespace {

using nlohmann::json;

/// A pass of its own, because the library's parser with a callback takes quadratic time over a list of objects.
class StructureCheck : public nlohmann::json_sax<json> {
public:
    bool start_object(std::size_t /*size*/) override { return enter(); }
    bool start_array(std::size_t /*size*/) override { return enter(); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }
    bool key(string_t& name) override {
        if (!keys_.back().insert(name).second)
            throw json::other_error::create(0, concat("the key \"", name, "\" stands twice in one object"), nullptr);
        return true;
    }

    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool number_integer(number_integer_t /*value*/) override { return true; }
    bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
    bool string(string_t& /*value*/) override { return true; }
    bool binary(binary_t& /*value*/) override { return true; }
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const json::exception& /*error*/) override {
        return false; // The real parse throws it.
    }

private:
    bool enter() {
        constexpr std::size_t kDeepest = 64;
        if (keys_.size() > kDeepest)
            throw json::other_error::create(0, concat("it is nested more than ", kDeepest, " deep"), nullptr);
        keys_.emplace_back();
        return true;
    }

    bool leave() {
        keys_.pop_back();
        return true;
    }

    std::vector<std::set<std::string>> keys_;
};

} // namespace

json parseJson(std::string_view text) {
    StructureCheck check;
    json::sax_parse(text, &check);
    return json::parse(text);
}

} // namespace passlens
