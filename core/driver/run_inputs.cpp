#include "core/driver/run_inputs.h"

#include "core/capture/capture.h"
#include "core/capture/captured_inputs.h"
#include "core/debugger/values/values_file.h"
#include "core/support/files.h"

namespace passlens {

stepper::Inputs inputsFor(const Request& request, const stepper::Runnable& first, std::vector<std::string>& remarks,
                          const std::stop_token& stop) {
    stepper::Inputs inputs = request.checking.values ? *request.checking.values : stepper::Inputs{};
    if (inputs.reference != nullptr)
        return inputs;
    if (first.executable->whyNot.empty() && capture::isCapture(capture::pathOf(request))) {
        for (std::string& remark : capture::addCapturedInputs(inputs, request, *first.executable, stop))
            if (std::ranges::count(remarks, remark) == 0)
                remarks.push_back(std::move(remark));
        inputs.path = inputs.path.empty() ? request.input : inputs.path;
    }
    if (!inputs.path.empty())
        placeValues(inputs, first);
    return inputs;
}

} // namespace passlens
