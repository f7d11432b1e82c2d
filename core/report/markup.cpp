#include "core/report/markup.h"

#include "core/report/report.h"
#include "core/report/summary.h"

#include <algorithm>

namespace passlens {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --rule: #8884; --muted: #808890; --error: #d9383a; --warning: #b87400; --good: #2e9e4f; --blue: #3b7fd9; }
body { font: 14px/1.45 system-ui, sans-serif; margin: 0 auto; padding: 0 24px 48px; max-width: 1280px; }
h1 { font-size: 22px; overflow-wrap: anywhere; } h2 { border-bottom: 1px solid var(--rule); margin-top: 32px; } h3 { font-size: 15px; margin-bottom: 4px; }
p { margin: 4px 0; } a { color: var(--blue); text-decoration: none; } a:hover { text-decoration: underline; } nav a { margin-right: 16px; }
table { border-collapse: collapse; margin: 8px 0; } th { text-align: left; border-bottom: 1px solid var(--rule); } td, th { padding: 1px 10px 1px 4px; vertical-align: top; }
pre, .code { font: 12.5px/1.4 ui-monospace, monospace; } pre { white-space: pre-wrap; } summary { cursor: pointer; margin: 4px 0; }
table.code { width: 100%; table-layout: fixed; } table.code td { white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
.error { color: var(--error); } .warning { color: var(--warning); } .note, .muted { color: var(--muted); } .good { color: var(--good); }
.added { background: #2e9e4f22; } .removed { background: #d9383a22; } .changed { background: #b8740022; } .subject, :target { outline: 2px solid var(--blue); }
.share { display: inline-block; width: 64px; text-align: right; padding-right: 3px; } section { border-left: 3px solid var(--rule); padding: 1px 12px; margin: 16px 0; }
.scroll { overflow-x: auto; } svg text { fill: var(--muted); font-size: 11px; }
)";

} // namespace

std::string html(std::string_view text) {
    std::string escaped;
    for (const char character : printable(text))
        escaped += contains("<>&\"'", {&character, 1}) ? concat("&#", static_cast<int>(character), ';')
                                                       : std::string(1, character);
    return escaped;
}

std::string htmlPage(std::string_view title, std::string_view body) {
    return concat(
        "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content='width=device-width'>\n",
        R"(<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">)",
        "\n<title>", html(title), " – PassLens</title>\n<style>", kStyle, "</style>\n<h1>", html(title), "</h1>\n",
        body, "</html>\n");
}

std::string htmlRow(const std::vector<std::string>& cells, std::string_view attributes) {
    return concat("<tr", attributes.empty() ? "" : " ", attributes, "><td>", join(cells, "<td>"), '\n');
}

std::string htmlTable(const std::vector<std::string>& headings, std::string_view rows) {
    return concat("<table><tr><th>", join(headings, "<th>"), '\n', rows, "</table>\n");
}

std::string htmlShare(const std::optional<double>& share) {
    return share ? concat("<span class=share style='background:linear-gradient(90deg,#2e9e4f55 ", percent(share),
                          ",#8882 0)'>", percent(share), "</span>")
                 : "<span class=share>n/a</span>";
}

std::string markdown(std::string_view text) {
    std::string escaped;
    for (const char character : printable(text)) {
        // An entity, unlike a backslash, also keeps a site from seeing a mention or an issue's number.
        if (contains("<>&@#", {&character, 1}))
            escaped +=
                concat("&#", static_cast<int>(character), ';', character == '@' || character == '#' ? "&#8203;" : "");
        else
            escaped +=
                concat(contains("\\`*_[]|~$!", {&character, 1}) ? "\\" : "", character == '\n' ? ' ' : character);
    }
    return escaped;
}

std::string markdownBlock(std::string_view text, std::string_view language) {
    std::string fence = "```";
    while (contains(text, fence))
        fence += '`';
    return concat(fence, language, '\n', printable(text), text.ends_with('\n') ? "" : "\n", fence, '\n');
}

std::string shellWord(std::string_view word) {
    if (!word.empty() && std::ranges::all_of(word, [](unsigned char each) {
            return std::isalnum(each) != 0 || contains("-_=./,+:", std::string(1, static_cast<char>(each)));
        }))
        return std::string(word);
    std::string quoted = "'";
    for (const char character : word)
        quoted += character == '\'' ? "'\\''" : std::string(1, character);
    return quoted + '\'';
}

} // namespace passlens
