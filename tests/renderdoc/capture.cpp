// passlens-test-capture MODULE BUFFER PREFIX [VERTEX]: one dispatch on lavapipe or, with a vertex shader, two draws.
// RenderDoc saves them as PREFIX_capture.rdc, and what the device left in the buffer is in PREFIX.bin.
#include "tests/core/exec/lavapipe.h"

#include <dlfcn.h>
#include <renderdoc_app.h>

#include <fstream>
#include <iostream>
#include <span>

namespace {

std::string contentOf(const char* path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace

int main(int argc, char** argv) try {
    const std::span arguments(argv, argc);
    if (arguments.size() != 4 && arguments.size() != 5)
        throw std::runtime_error("usage: passlens-test-capture MODULE BUFFER PREFIX [VERTEX]");
    const auto dispatch = [&] {
        return arguments.size() == 4
                   ? passlens::test::runOnLavapipe(contentOf(arguments[1]), contentOf(arguments[2]), 1)
                   : passlens::test::drawOnLavapipe(contentOf(arguments[4]), contentOf(arguments[1]),
                                                    contentOf(arguments[2]), 4);
    };
    // The first dispatch opens the device, which loads RenderDoc's layer.
    void* const layer = dispatch() ? dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD) : nullptr;
    RENDERDOC_API_1_1_2* renderDoc = nullptr;
    if (layer == nullptr || reinterpret_cast<pRENDERDOC_GetAPI>(dlsym(layer, "RENDERDOC_GetAPI"))(
                                eRENDERDOC_API_Version_1_1_2, reinterpret_cast<void**>(&renderDoc)) == 0)
        throw std::runtime_error("there is no lavapipe, or RenderDoc's layer is not loaded");
    renderDoc->SetCaptureFilePathTemplate(arguments[3]);
    renderDoc->StartFrameCapture(nullptr, nullptr);
    std::ofstream(std::string(arguments[3]) + ".bin", std::ios::binary) << dispatch().value_or("");
    if (arguments.size() == 5)
        dispatch();
    return renderDoc->EndFrameCapture(nullptr, nullptr) == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
