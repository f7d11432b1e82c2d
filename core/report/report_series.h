// The reports of many inputs as one document, written a piece at a time so that no trace has to stay in memory.
#pragma once

#include "core/checks/inspector.h"
#include "core/report/causes.h"
#include "core/report/report.h"

namespace passlens {

/// What a document says of the run as a whole.
struct SeriesOutcome {
    bool isComplete = true;
    std::vector<LeftOut> leftOut;
    std::string shard; ///< "2/8"
};

/// One sentence for each reason, with the first few paths.
std::vector<std::string> describeLeftOut(const std::vector<LeftOut>& leftOut);

class ReportSeries {
public:
    enum class Format : std::uint8_t { Text, Json, Html, Markdown, Sarif };
    static constexpr std::array<std::string_view, 5> kFormatNames{"text", "json", "html", "markdown", "sarif"};

    /// For several inputs, HTML is an index, and each piece is a page in `pageFolder`, which the index is beside.
    ReportSeries(std::string_view format, bool isSeveral, bool everyFinding, std::string pageFolder = {});

    // Any thread may call these two.
    [[nodiscard]] std::string pieceOf(const Inspection& inspection) const;
    [[nodiscard]] std::string pieceOf(const UnreadableInput& input) const;

    [[nodiscard]] bool hasPages() const { return format_ == Format::Html && isSeveral_; }
    /// Of the piece that was added last, from the index.
    [[nodiscard]] std::string lastPage() const;
    /// These give the document's next part.
    [[nodiscard]] std::string opening() const;
    std::string add(const std::string& piece, Digest digest);
    [[nodiscard]] std::string ending(const SeriesOutcome& outcome) const;

private:
    [[nodiscard]] std::string index(const SeriesOutcome& outcome) const;
    [[nodiscard]] std::string pageOf(std::size_t position) const;

    Format format_;
    bool isSeveral_;
    bool everyFinding_;
    std::string pageFolder_;
    bool hasPiece_ = false;
    std::vector<Digest> digests_;
    std::string heldBack_; ///< Text and Markdown open with the causes, which are known only at the end.
};

// In sarif_report.cpp.
std::string sarifOpening();
/// Separated by commas.
std::string sarifResults(const Trace& trace);
std::string sarifEnding(const std::vector<Digest>& digests, const SeriesOutcome& outcome);
/// For a link to a file.
std::string percentEncoded(std::string_view path);

} // namespace passlens
