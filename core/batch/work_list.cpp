#include "core/batch/work_list.h"

#include "core/batch/folder_search.h"
#include "core/batch/manifest.h"
#include "core/capture/capture.h"
#include "core/report/report_series.h"
#include "core/support/files.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <map>

namespace passlens::batch {
namespace {

void addCapture(const std::string& path, Request request, WorkList& list) {
    request.input = path;
    const std::shared_ptr<const capture::Capture> captured = capture::readCapture(request);
    for (const capture::EventShader& each : shadersFor(*captured, request)) {
        request.event = each.event->number;
        request.profile = each.shader->stage;
        list.items.push_back({request, each.name()});
    }
    list.isSeveral = list.isSeveral || list.items.size() > 1;
}

} // namespace

std::string WorkItem::name() const {
    return concat(request.input.empty() ? request.command : request.input,
                  permutation.empty() ? "" : concat(" [", permutation, ']'));
}

bool isBatch(const std::string& path) {
    return isManifest(path) || (QFileInfo(QString::fromStdString(path)).isDir() && !isOneInput(path));
}

WorkList listWork(const std::vector<std::string>& inputs, const Request& common) {
    WorkList list{{}, inputs.size() > 1};
    for (const std::string& input : inputs) {
        const std::size_t before = list.items.size();
        if (capture::isCapture(input)) {
            addCapture(input, common, list);
            continue;
        }
        if (!isBatch(input)) {
            list.items.push_back({common, {}});
            list.items.back().request.input = input;
            continue;
        }
        list.isSeveral = true;
        if (isManifest(input))
            addManifest(input, common, list);
        else
            addFolder(input, common, list);
        if (list.items.size() == before)
            throw UserError(input, concat("this folder has no shaders, and no modules named like 001-pass.ext. ",
                                          join(describeLeftOut(list.leftOut), " ")));
    }
    return list;
}

std::vector<Index> itemsOfShard(const WorkList& list, const std::string& shard) {
    static const QRegularExpression kShard(R"(^(\d{1,6})/(\d{1,6})$)");
    const QRegularExpressionMatch match = kShard.match(shard.empty() ? "1/1" : QString::fromStdString(shard));
    const int part = match.captured(1).toInt();
    const int parts = match.captured(2).toInt();
    if (part < 1 || part > parts)
        throw UserError("--shard",
                        concat("'", shard, "' is not a part of a whole; give one such as 2/8, counting from 1"));
    std::map<std::string, Index> numbers;
    std::vector<Index> chosen;
    for (Index index = 0; index < count(list.items); ++index) {
        const Request& request = list.items[index].request;
        if (numbers.try_emplace(request.input + request.command, count(numbers)).first->second % parts == part - 1)
            chosen.push_back(index);
    }
    return chosen;
}

} // namespace passlens::batch
