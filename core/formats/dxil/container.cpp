#include "core/formats/dxil/container.h"

#include "core/source/lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Error.h>

namespace passlens::dxil {
namespace {

constexpr std::string_view kPdbMagic = "Microsoft C/C++ MSF 7.00";
constexpr std::size_t kMostSourceBytes = std::size_t{256} << 20U;

/// Little-endian fields, never read past the end.
class Cursor {
public:
    Cursor(std::string_view bytes, std::string_view what) : bytes_(bytes), what_(what) {}

    std::string_view take(std::size_t size) {
        if (size > bytes_.size())
            throw FormatError(concat(what_, " is cut short, or claims more bytes than it has"));
        return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
    }

    std::uint32_t number(std::size_t size = 4) {
        std::uint32_t value = 0;
        for (const char byte : llvm::reverse(take(size)))
            value = value << 8U | static_cast<unsigned char>(byte);
        return value;
    }

    Cursor& skip(std::size_t size) {
        take(size);
        return *this;
    }

    /// An entry that starts with its own size, as a cursor on what follows that.
    Cursor entry() { return {take(std::size_t{number()} - 4), what_}; }
    /// `size` counts the closing NUL.
    std::string string(std::size_t size) { return std::string(take(size).substr(0, size - 1)); }
    [[nodiscard]] std::string_view rest() const { return bytes_; }

private:
    std::string_view bytes_;
    std::string_view what_;
};

/// LLVM's own reader refuses these files, because DXC's count of blocks leaves one out.
std::string containerInPdb(std::string_view bytes) {
    constexpr std::uint32_t kContainerStream = 5;
    constexpr std::string_view kWhat = "the PDB";
    Cursor header(bytes, kWhat);
    const std::size_t blockSize = header.skip(32).number();
    const std::size_t directoryBytes = header.skip(8).number();
    const std::size_t blockMap = header.skip(4).number();
    const auto gather = [&](Cursor& blocks, std::size_t size) {
        if (blockSize == 0 || size > bytes.size())
            throw FormatError("the PDB is cut short, or claims more bytes than it has");
        std::string stream;
        while (stream.size() < size)
            stream +=
                Cursor(bytes, kWhat).skip(blocks.number() * blockSize).take(std::min(blockSize, size - stream.size()));
        return stream;
    };
    const std::string directoryData = gather(Cursor(bytes, kWhat).skip(blockMap * blockSize), directoryBytes);
    Cursor directory(directoryData, kWhat);
    const std::size_t streams = directory.number();
    Cursor sizes(directory.take(streams * 4), kWhat);
    std::string stream;
    for (std::uint32_t index = 0; index <= kContainerStream && index < streams; ++index) {
        const std::uint32_t size = sizes.number();
        stream = gather(directory, size == UINT32_MAX ? 0 : size);
    }
    if (!isContainer(stream))
        throw FormatError("this PDB was not written by DXC: it holds no shader");
    return stream;
}

std::vector<std::string> readTexts(Cursor section) {
    const bool compressed = section.skip(6).number(2) == 1;
    const std::uint32_t storedSize = section.number();
    const std::uint32_t rawSize = section.number();
    const std::uint32_t files = section.number();
    std::string_view data = section.take(storedSize);
    llvm::SmallVector<std::uint8_t> expanded;
    if (compressed) {
        if (rawSize > kMostSourceBytes)
            throw FormatError(concat("its source would expand past the limit of ", kMostSourceBytes >> 20U, " MB"));
        if (llvm::Error error =
                llvm::compression::zlib::decompress(llvm::arrayRefFromStringRef(data), expanded, rawSize))
            throw FormatError("its source cannot be expanded: " + llvm::toString(std::move(error)));
        data = llvm::toStringRef(expanded);
    }
    std::vector<std::string> texts;
    for (Cursor entries(data, "the source part"); texts.size() < files;) {
        Cursor entry = entries.entry();
        const std::uint32_t size = entry.skip(4).number();
        texts.push_back(entry.string(size));
    }
    return texts;
}

std::vector<std::string> readNames(Cursor section) {
    const std::uint32_t files = section.skip(4).number();
    std::vector<std::string> names;
    for (section.skip(2); names.size() < files;) {
        Cursor entry = section.entry();
        const std::uint32_t size = entry.skip(4).number();
        names.push_back(entry.skip(4).string(size));
    }
    return names;
}

std::vector<std::string> readArguments(Cursor section) {
    std::vector<std::string> words;
    const auto next = [&section] {
        return section.string(std::min(section.rest().find('\0'), section.rest().size()) + 1);
    };
    for (std::uint32_t left = section.skip(8).number(); left > 0; --left) {
        if (const std::string name = next(); !name.empty())
            words.push_back('-' + name);
        if (std::string value = next(); !value.empty())
            words.push_back(std::move(value));
    }
    return words;
}

} // namespace

bool isContainer(std::string_view bytes) {
    return bytes.starts_with("DXBC");
}

bool isPdb(std::string_view bytes) {
    return bytes.starts_with(kPdbMagic);
}

Container::Container(std::string_view bytes) {
    const std::string unwrapped = isPdb(bytes) ? containerInPdb(bytes) : "";
    if (!unwrapped.empty())
        bytes = unwrapped;
    Cursor header(bytes, "the container");
    bytes = Cursor(bytes, "the container").take(header.skip(4 + kDigestBytes + 4).number());
    std::map<std::size_t, std::size_t> extents;
    for (std::uint32_t left = header.number(); left > 0; --left) {
        const std::size_t offset = header.number();
        Cursor part = Cursor(bytes, "a part of the container").skip(offset);
        const std::string_view name = part.take(4);
        const std::string_view payload = part.take(part.number());
        const auto [extent, isNew] = extents.emplace(offset, offset + 8 + payload.size());
        const bool overlaps = (extent != extents.begin() && std::prev(extent)->second > offset) ||
                              (std::next(extent) != extents.end() && std::next(extent)->first < extent->second);
        if (!isNew || overlaps || bytes.data() + offset < header.rest().data())
            throw FormatError("parts of the container overlap");
        parts_.emplace(name, payload);
    }
}

std::string_view Container::bitcode(std::string_view part) const {
    constexpr std::size_t kBitcodeHeaderStart = 8;
    const std::string_view payload = parts_.find(part)->second;
    Cursor header(payload, "the program");
    const std::size_t offset = header.skip(16).number();
    return Cursor(payload, "the program").skip(kBitcodeHeaderStart + offset).take(header.number());
}

std::string Container::pdbName() const {
    if (!has("ILDN"))
        return {};
    Cursor part(parts_.at("ILDN"), "the PDB's name");
    const std::uint32_t length = part.skip(2).number(2);
    return std::string(part.take(length));
}

std::string Container::hash() const {
    return has("HASH") ? llvm::toHex(Cursor(parts_.at("HASH"), "the hash").skip(4).take(kDigestBytes), true) : "";
}

bool Container::hashCoversSource() const {
    return has("HASH") && (Cursor(parts_.at("HASH"), "the hash").number() & 1U) != 0;
}

EmbeddedSources Container::sources() const {
    enum Section : std::uint8_t { Texts, Names, Arguments };
    EmbeddedSources found;
    if (!has("SRCI"))
        return found;
    std::vector<std::string> texts;
    std::vector<std::string> names;
    Cursor part(parts_.at("SRCI"), "the source part");
    for (std::uint32_t left = part.skip(6).number(2); left > 0; --left) {
        Cursor section = part.entry();
        const std::uint32_t kind = section.skip(2).number(2);
        if (kind == Texts)
            texts = readTexts(section);
        else if (kind == Names)
            names = readNames(section);
        else if (kind == Arguments)
            found.arguments = readArguments(section);
    }
    for (std::size_t file = 0; file < std::min(texts.size(), names.size()); ++file) {
        const Index index = findOrAddFile(found.files, names[file]);
        embedText(found.files[index], std::move(texts[file]));
    }
    return found;
}

} // namespace passlens::dxil
