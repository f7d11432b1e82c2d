// passlens-capture FOLDER: runs the folder's job on a Vulkan device, and has RenderDoc's layer save it as
// made_capture.rdc there. If it cannot, it says why in error.txt.
#include "core/device/work.h"
#include "core/formats/spirv/tools.h"
#include "core/support/scratch_folder.h"

#include <QLibrary>

namespace {

using namespace passlens;

/// RenderDoc's interface for applications is a table of functions, to which versions only add.
class RenderDocLayer {
public:
    /// The layer must have been loaded.
    RenderDocLayer() {
        constexpr int kFirstVersion = 10'000;
        const auto getApi = reinterpret_cast<int (*)(int, void***)>(QLibrary::resolve("renderdoc", "RENDERDOC_GetAPI"));
        if (getApi == nullptr || getApi(kFirstVersion, &functions_) == 0)
            throw std::runtime_error(
                "RenderDoc's Vulkan layer was not found; install RenderDoc, and register its Vulkan layer");
    }

    void start(const std::string& prefix) const {
        reinterpret_cast<void (*)(const char*)>(functions_[SetCaptureFilePathTemplate])(prefix.c_str());
        reinterpret_cast<void (*)(void*, void*)>(functions_[StartFrameCapture])(nullptr, nullptr);
    }

    void end() const {
        if (reinterpret_cast<std::uint32_t (*)(void*, void*)>(functions_[EndFrameCapture])(nullptr, nullptr) == 0)
            throw std::runtime_error("RenderDoc's Vulkan layer could not capture it");
    }

private:
    enum Function : std::uint8_t { SetCaptureFilePathTemplate = 11, StartFrameCapture = 19, EndFrameCapture = 21 };

    void** functions_ = nullptr;
};

void capture(const std::string& folder) {
    const device::Job job{folder, nlohmann::json::parse(peekBytes(folder + "/job.json"))};
    const std::vector<device::Binding> bindings =
        device::bindingsOf(spirv::Module(spirv::wordsFromBytes(job.file("module.spv"))));
    qputenv("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1");
    const device::Device device;
    const RenderDocLayer layer;
    VkCommandBuffer commands = device.begin();
    const auto record = prepareWork(device, job, makeDescriptors(device, job, bindings, commands), commands);
    device.submit(commands);
    layer.start(folder + "/made");
    commands = device.begin();
    record(commands);
    device.submit(commands);
    layer.end();
}

} // namespace

int main(int argc, char** argv) try {
    const std::string folder = argc == 2 ? argv[1] : ".";
    try {
        capture(folder);
    } catch (const std::exception& error) {
        writeScratchFile(folder + "/error.txt", error.what());
        return EXIT_FAILURE;
    }
    std::_Exit(EXIT_SUCCESS); // The device is still open, and its threads would hold up an orderly end.
} catch (const std::exception&) {
    return EXIT_FAILURE;
}
