#include "core/support/output_files.h"

#include "core/model/keywords.h"
#include "core/support/files.h"
#include "core/support/interrupt.h"

#include <QFile>
#include <QFileInfo>
#include <QRandomGenerator>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <iostream>
#include <ranges>
#include <set>

namespace passlens {
namespace {

namespace fs = std::filesystem;

struct Output {
    std::string name;    ///< As the user gave it.
    fs::path target;     ///< With its links followed. Empty for standard output.
    fs::path temporary;  ///< Empty for what is written through, and once it is in place.
    fs::path backup;     ///< The file that it replaces, for as long as the commit may be undone.
    std::string waiting; ///< For a device or a pipe.
    std::unique_ptr<QFile> file;
};

[[noreturn]] void refuse(const Output& output, std::string_view cause) {
    throw UserError(output.name, concat("cannot be written: ", cause));
}

/// /dev/stdout and /dev/fd/3 lead to such a name. The file behind it is the shell's, and not ours to replace.
bool namesOpenDescriptor(const fs::path& path) {
    const std::string folder = path.parent_path().generic_string();
    return folder == "/dev/fd" || (folder.starts_with("/proc/") && folder.ends_with("/fd"));
}

/// Follows links, also one to a file that does not exist yet.
fs::path resolve(const std::string& given) {
    constexpr int kMostLinks = 40;
    std::error_code ignored;
    fs::path path = fs::absolute(given, ignored);
    for (int link = 0; link < kMostLinks; ++link) {
        path = fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
        if (namesOpenDescriptor(path) || !fs::is_symlink(path, ignored))
            break;
        path = path.parent_path() / fs::read_symlink(path, ignored);
    }
    return path;
}

bool isWrittenThrough(const fs::path& target) {
    std::error_code missing;
    return target.empty() || namesOpenDescriptor(target) || fs::is_other(target, missing);
}

fs::path temporaryBeside(const fs::path& target) {
    return target.parent_path() / concat(".passlens-", QRandomGenerator::global()->generate64(), ".tmp");
}

void send(Output& output, std::string_view content) {
    if (output.target.empty()) {
        if (!(std::cout << content << std::flush).good())
            throw UserError("standard output", "cannot be written");
        return;
    }
    if (!output.file) {
        // Opening a pipe waits for its reader, so that is left until there is something to say.
        output.file = std::make_unique<QFile>(output.target);
        std::error_code missing;
        const QIODevice::OpenMode mode =
            fs::is_regular_file(output.target, missing) ? QIODevice::Append : QIODevice::WriteOnly;
        if (!output.file->open(mode | QIODevice::ExistingOnly))
            refuse(output, output.file->errorString().toStdString());
    }
    const QByteArrayView bytes(content);
    if (output.file->write(bytes.data(), bytes.size()) != bytes.size() || !output.file->flush())
        refuse(output, output.file->errorString().toStdString());
}

void moveIntoPlace(Output& output, bool mayBeUndone) {
    std::error_code error;
    if (mayBeUndone && fs::exists(output.target, error)) {
        output.backup = temporaryBeside(output.target);
        if (fs::create_hard_link(output.target, output.backup, error); error)
            fs::copy_file(output.target, output.backup, error);
    }
    if (!error)
        fs::rename(output.temporary, output.target, error);
    if (error)
        refuse(output, error.message());
    output.temporary.clear();
}

} // namespace

struct OutputFiles::State {
    /// Whether the output is a file that has been read, under whatever name.
    [[nodiscard]] bool isInput(const fs::path& target) {
        std::error_code missing;
        if (target.empty() || !fs::is_regular_file(target, missing))
            return false;
        for (const std::string& input : reads.takeNew())
            inputs.insert(fs::weakly_canonical(input, missing));
        return inputs.contains(fs::canonical(target, missing)) ||
               (fs::hard_link_count(target, missing) > 1 && std::ranges::any_of(inputs, [&](const fs::path& each) {
                    return fs::equivalent(each, target, missing);
                }));
    }

    void requireNoInput(const Output& output) {
        if (isInput(output.target))
            throw UserError(output.name, "this is an input, and will not be overwritten");
    }

    void makeFolder(const fs::path& folder, const Output& output) {
        std::error_code error;
        if (fs::exists(folder, error))
            return;
        makeFolder(folder.parent_path(), output);
        if (fs::create_directory(folder, error); error)
            refuse(output, error.message());
        madeFolders.push_back(folder);
    }

    void discard() const {
        std::error_code ignored;
        for (const Output& output : outputs)
            for (const fs::path& path : {output.temporary, output.backup})
                fs::remove(path, ignored);
        for (const fs::path& folder : std::views::reverse(madeFolders))
            fs::remove(folder, ignored);
    }

    ReadLog reads;
    std::set<fs::path> inputs;
    std::set<fs::path> targets;
    std::deque<Output> outputs;
    std::vector<fs::path> madeFolders;
    InterruptCleanup cleanup{[this] { discard(); }};
};

OutputFiles::OutputFiles(const std::vector<std::string>& inputs) : state_(std::make_unique<State>()) {
    for (const std::string& input : inputs)
        protect(input);
}

OutputFiles::~OutputFiles() {
    const auto lock = deferInterrupts();
    for (Output& output : state_->outputs)
        output.file = nullptr;
    state_->discard();
}

void OutputFiles::protect(const std::string& input) {
    state_->reads.add(input);
}

Index OutputFiles::open(const std::string& path, Folders folders) {
    const auto lock = deferInterrupts();
    Output output{path, path.empty() || path == "-" ? fs::path() : resolve(path)};
    state_->requireNoInput(output);
    std::error_code error;
    // Standard output may be a file that is also named.
    const fs::path identity = fs::weakly_canonical(output.target.empty() ? "/dev/stdout" : output.target, error);
    const fs::path claimed = error ? output.target : identity;
    if (!fs::is_character_file(output.target, error) && !state_->targets.insert(claimed).second)
        throw UserError(output.target.empty() ? "standard output" : path, "two outputs cannot go to one file");
    if (!isWrittenThrough(output.target)) {
        if (fs::is_directory(output.target, error) || !output.target.has_filename())
            refuse(output, "it is a folder");
        if (folders == Folders::Make)
            state_->makeFolder(output.target.parent_path(), output);
        const QFile old(output.target);
        if (old.exists() && !QFileInfo(old).isWritable())
            refuse(output, "it is read-only");
        const fs::path temporary = temporaryBeside(output.target);
        output.file = std::make_unique<QFile>(temporary);
        if (!output.file->open(QIODevice::WriteOnly | QIODevice::NewOnly))
            refuse(output, output.file->errorString().toStdString());
        output.temporary = temporary;
        if (old.exists())
            output.file->setPermissions(old.permissions());
    }
    state_->outputs.push_back(std::move(output));
    return count(state_->outputs) - 1;
}

void OutputFiles::write(Index output, std::string_view content) {
    auto lock = deferInterrupts();
    Output& chosen = state_->outputs[output];
    state_->requireNoInput(chosen);
    lock.unlock(); // A pipe may be full for as long as its reader likes.
    send(chosen, content);
}

void OutputFiles::withdraw(Index output) {
    const auto lock = deferInterrupts();
    std::error_code ignored;
    fs::remove(std::exchange(state_->outputs[output], {}).temporary, ignored);
}

void OutputFiles::add(const std::string& path, std::string_view content, Folders folders) {
    const auto lock = deferInterrupts();
    Output& output = state_->outputs[open(path, folders)];
    if (output.temporary.empty()) {
        output.waiting = content;
        return;
    }
    send(output, content);
    output.file = nullptr; // A site has more pages than a process may have files open.
}

void OutputFiles::add(const std::string& path, const GeneratedFile& generated, const std::string& pdbPath) {
    const bool asOther =
        !generated.otherExtension.empty() && lowered(path).ends_with(concat('.', generated.otherExtension));
    add(path, asOther ? generated.otherContent : generated.content);
    if (!generated.pdb.empty())
        add(pdbPath, generated.pdb);
}

void OutputFiles::commit() {
    auto lock = deferInterrupts();
    std::vector<Output*> files;
    for (Output& output : state_->outputs) {
        state_->requireNoInput(output);
        if (!output.temporary.empty())
            files.push_back(&output);
    }
    // What is written through cannot be taken back, so it goes first, while a failure still changes no file.
    lock.unlock();
    for (Output& output : state_->outputs) {
        if (output.temporary.empty())
            send(output, std::exchange(output.waiting, {}));
        output.file = nullptr;
    }
    lock.lock();
    try {
        for (Output* const output : files)
            moveIntoPlace(*output, output != files.back());
    } catch (const UserError&) {
        std::error_code ignored;
        for (const Output* const output : files)
            if (output->temporary.empty() && output->backup.empty())
                fs::remove(output->target, ignored);
            else if (output->temporary.empty())
                fs::rename(output->backup, output->target, ignored);
        throw;
    }
    state_->madeFolders.clear();
    state_->discard();
    state_->outputs.clear();
}

} // namespace passlens
