// The operations of dx.op on handles, buffers, textures, inputs and outputs.
#include "core/exec/formulas.h"
#include "core/exec/image_operations.h"
#include "core/exec/shapes.h"
#include "core/formats/dxil/operation_names.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/executable/ir_values.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace passlens::stepper {
namespace {

using dxil::numberOf;
using llvm::dyn_cast;
using Layout = DxilInterface::Layout;
using Resource = DxilInterface::Resource;

constexpr std::uint32_t kRowBytes = 16;
constexpr int kLongestHandleChain = 16;

const std::map<std::string_view, std::string> kSystemValues{
    {"ThreadId", "SV_DISPATCHTHREADID"},     {"GroupId", "SV_GROUPID"},
    {"ThreadIdInGroup", "SV_GROUPTHREADID"}, {"FlattenedThreadIdInGroup", "SV_GROUPINDEX"},
    {"SampleIndex", "SV_SAMPLEINDEX"},       {"Coverage", "SV_COVERAGE"},
    {"PrimitiveID", "SV_PRIMITIVEID"},       {"ViewID", "SV_VIEWID"}};

const llvm::Value* argumentOf(const llvm::CallInst& call, unsigned position) {
    if (position + 1 >= call.arg_size())
        throw Unsupported("a dx.op call that is cut short");
    return call.getArgOperand(position + 1);
}

std::uint64_t fieldOf(const llvm::Value* structure, unsigned position) {
    const auto* constant = dyn_cast<llvm::Constant>(structure);
    return numberOf(constant == nullptr ? nullptr : constant->getAggregateElement(position));
}

class ResourceCall {
public:
    ResourceCall(IrValues& values, DxilInterface& interface, const llvm::CallInst& call, std::string_view name)
        : values_(values), builder_(values.builder), interface_(interface), call_(call), name_(name) {}

    std::optional<Terms> lower() {
        if (contains(name_, "Handle"))
            return Terms{handle()};
        if (const auto semantic = kSystemValues.find(name_); semantic != kSystemValues.end()) {
            const bool isVector = call_.arg_size() > 1;
            const Term address = interface_.systemValue(semantic->second, isVector ? 3 : 1);
            return Terms{builder_.load(isVector ? builder_.offset(address, argument(0), 4, 3) : address, kUint)};
        }
        if (name_ == "LoadInput" || name_ == "AttributeAtVertex" || name_.starts_with("Eval")) {
            const Numeric type = numericOf(*call_.getType());
            return Terms{builder_.load(
                interface_.element(false, numberOf(argumentOf(call_, 0)), argument(1), argument(2), type), type)};
        }
        if (name_ == "StoreOutput") {
            builder_.store(
                interface_.element(true, numberOf(argumentOf(call_, 0)), argument(1), argument(2), argument(3).type),
                argument(3));
            return Terms{};
        }
        if (name_.starts_with("Sample") || name_ == "TextureGather" || name_ == "TextureGatherCmp")
            return sample();
        if (name_ == "GetDimensions")
            return dimensions();
        if (name_ == "BufferUpdateCounter")
            return Terms{updateCounter()};
        if (name_ == "AtomicBinOp" || name_ == "AtomicCompareExchange")
            return Terms{atomic()};
        if (!name_.starts_with("Texture") && !contains(name_, "Buffer"))
            return std::nullopt;
        if (contains(name_, "Load"))
            return load();
        return contains(name_, "Store") ? std::optional(store()) : std::nullopt;
    }

private:
    Term argument(unsigned position) { return values_.scalar(argumentOf(call_, position)); }

    /// Those that an image does not have are undefined.
    Terms coordinates(unsigned first, unsigned most) {
        Terms terms;
        for (unsigned at = first; at < first + most && !llvm::isa<llvm::UndefValue>(argumentOf(call_, at)); ++at)
            terms.push_back(argument(at));
        return terms;
    }

    ImageAccess texelAt(Terms place) { return {argument(0), ImageDimension::TwoD, std::move(place)}; }

    const Resource& find(const std::function<bool(const Resource&)>& matches) {
        const auto found = std::ranges::find_if(interface_.resources, matches);
        if (found == interface_.resources.end())
            throw Unsupported("a handle whose resource cannot be told");
        return *found;
    }

    const Resource& resourceOf(const llvm::Value* handle) {
        for (int steps = 0; steps < kLongestHandleChain; ++steps) {
            const auto* call = dyn_cast<llvm::CallInst>(handle);
            const std::string_view operation = dxil::operationOf(handle);
            if (operation == "CreateHandle")
                return find([&](const Resource& each) {
                    return each.resourceClass == numberOf(argumentOf(*call, 0)) &&
                           each.id == numberOf(argumentOf(*call, 1));
                });
            if (operation == "CreateHandleFromBinding")
                return find([binding = argumentOf(*call, 0)](const Resource& each) {
                    return each.firstRegister == fieldOf(binding, 0) && each.space == fieldOf(binding, 2) &&
                           each.resourceClass == fieldOf(binding, 3);
                });
            if (operation == "AnnotateHandle" && dxil::operationOf(argumentOf(*call, 0)) == "CreateHandleFromHeap")
                return interface_.heapOf(fieldOf(argumentOf(*call, 1), 0) & 0xffU, fieldOf(argumentOf(*call, 1), 1));
            if (llvm::isa<llvm::GlobalVariable>(handle))
                return find([name = ir::plainName(handle->getName())](const Resource& each) {
                    return each.name == name || each.name + "_legacy" == name;
                });
            if (!operation.empty())
                handle = argumentOf(*call, 0);
            else if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::LoadInst, llvm::GEPOperator>(handle))
                handle = llvm::cast<llvm::User>(handle)->getOperand(llvm::isa<llvm::SelectInst>(handle) ? 1 : 0);
        }
        throw Unsupported("a handle whose resource cannot be told");
    }

    Term handle() {
        const bool annotatesHeap =
            name_ == "AnnotateHandle" && dxil::operationOf(argumentOf(call_, 0)) == "CreateHandleFromHeap";
        if (name_ == "CreateHandleFromHeap" || (name_ == "AnnotateHandle" && !annotatesHeap))
            return argument(0); // Until it is annotated, a handle from the heap is its index.
        // The finished shader lists only what it uses, and an earlier stage may make handles that nothing will.
        const auto* load = name_ == "CreateHandleForLib" ? dyn_cast<llvm::LoadInst>(argumentOf(call_, 0)) : nullptr;
        const Resource* resource = nullptr;
        try {
            resource = &resourceOf(&call_);
        } catch (const Unsupported&) {
            return builder_.undefined(kAddress);
        }
        if (annotatesHeap)
            return builder_.binding(resource->address, argument(0).as(Numeric::Kind::Unsigned).to(kUint), 0);
        if (name_ != "CreateHandleForLib") {
            const Term index = argument(name_ == "CreateHandle" ? 2 : 1);
            return builder_.binding(resource->address, index - index.like(static_cast<double>(resource->firstRegister)),
                                    resource->bindings);
        }
        const auto* element = load == nullptr ? nullptr : dyn_cast<llvm::GEPOperator>(load->getPointerOperand());
        if (load == nullptr || (element != nullptr && element->getNumIndices() != 2))
            throw Unsupported("a resource that is chosen in this way");
        return element == nullptr
                   ? resource->address
                   : builder_.binding(resource->address, values_.scalar(element->getOperand(2)), resource->bindings);
    }

    /// From the arguments at `first`: an element and an offset in it, or an offset alone.
    Term placeIn(const Resource& resource, unsigned first) {
        if (resource.layout == Layout::Structured)
            return builder_.offset(builder_.offset(argument(0), argument(first), resource.stride), argument(first + 1),
                                   1);
        return builder_.offset(argument(0), argument(first), name_ == "CBufferLoadLegacy" ? kRowBytes : 1);
    }

    Terms sample() {
        Terms terms = values_.terms(&call_);
        ImageAccess access{argument(0), ImageDimension::TwoD, coordinates(2, 4)};
        if (contains(name_, "Cmp"))
            access.reference = argument(9);
        const Terms sampled = stepper::sample(access, terms.at(0).type, terms.size() - 1);
        for (std::uint32_t channel = 0; channel < sampled.size(); ++channel)
            terms[channel] = contains(name_, "Gather")
                                 ? gather(access, terms[0].type, numberOf(argumentOf(call_, 8)), channel)
                                 : sampled[channel];
        terms.at(terms.size() - 1) = builder_.constant(kUint, 0);
        return terms;
    }

    Terms load() {
        const Resource& resource = resourceOf(argumentOf(call_, 0));
        Terms terms = values_.terms(&call_);
        const std::size_t components = terms.size() - (name_.starts_with("CBuffer") ? 0 : 1);
        Numeric stored = interface_.storedTypeOf(terms.at(0).type);
        // The components share a row: four of a minimum precision, or eight that really have 16 bits.
        if (name_ == "CBufferLoadLegacy" && terms[0].type.bits == 16)
            stored.bits = components == 4 ? 32 : 16;
        for (std::uint32_t at = 0; at < terms.size(); ++at) {
            Term& term = terms[at];
            if (at >= components || !isUsed(at))
                term = at >= components ? term.like(0) : builder_.undefined(term.type);
            else if (resource.layout == Layout::Image)
                term = fetch(texelAt(name_ == "TextureLoad" ? coordinates(2, 3) : coordinates(1, 1)), term.type, at + 1)
                           .back();
            else
                term = builder_.load(builder_.offset(placeIn(resource, 1), at * stored.bytes()), stored).to(term.type);
        }
        return terms;
    }

    /// A component that nothing takes may lie past the end of the buffer.
    bool isUsed(std::uint32_t component) {
        if (name_ == "RawBufferLoad")
            return (numberOf(argumentOf(call_, 3)) >> component & 1U) != 0;
        return name_ != "BufferLoad" || llvm::any_of(call_.users(), [component](const llvm::User* user) {
                   const auto* part = dyn_cast<llvm::ExtractValueInst>(user);
                   return part == nullptr || part->getIndices().front() == component;
               });
    }

    Terms store() {
        const Resource& resource = resourceOf(argumentOf(call_, 0));
        const unsigned first = name_.starts_with("Texture") ? 4 : 3;
        const bool isVector = name_ == "RawBufferVectorStore";
        const Terms terms = isVector
                                ? values_.terms(argumentOf(call_, first))
                                : Terms{argument(first), argument(first + 1), argument(first + 2), argument(first + 3)};
        for (std::uint32_t at = 0; at < terms.size(); ++at) {
            if (!isVector && (numberOf(argumentOf(call_, first + 4)) >> at & 1U) == 0)
                continue;
            if (resource.layout == Layout::Image) {
                writeTexel(texelAt(coordinates(1, first - 1)), at, terms[at]);
                continue;
            }
            const Term stored = widened(terms[at], resource);
            builder_.store(builder_.offset(placeIn(resource, 1), at * stored.type.bytes()), stored);
        }
        return {};
    }

    /// A minimum precision as the buffer holds it. Only the member that it goes to says if an integer is signed.
    Term widened(const Term& value, const Resource& resource) {
        const Numeric stored = interface_.storedTypeOf(value.type);
        if (stored == value.type || stored.kind == Numeric::Kind::Float)
            return value.to(stored);
        const std::uint64_t offset = numberOf(argumentOf(call_, 2));
        if (const std::optional<Leaf> member = resource.element == kNone || offset >= resource.stride
                                                   ? std::nullopt
                                                   : leafAt(builder_.out.shapes, resource.element, offset))
            return (member->type.kind == Numeric::Kind::Signed ? value.asSigned() : value).to(stored);
        return (value.asSigned() < value.like(0)).choose(builder_.undefined(stored), value.to(stored));
    }

    Terms dimensions() {
        const Resource& resource = resourceOf(argumentOf(call_, 0));
        Term size = builder_.constant(kUint, kImageSize);
        if (resource.layout != Layout::Image)
            size = builder_.compute({.code = Code::Length,
                                     .type = kUint,
                                     .a = argument(0).place,
                                     .detail = resource.layout == Layout::Words ? 1 : resource.stride});
        return {size, size, size, size.like(1)};
    }

    Term updateCounter() {
        const Term counter = interface_.counterOf(resourceOf(argumentOf(call_, 0)));
        const Term old = builder_.load(counter, kInt);
        const Term change = argument(1).asSigned().to(kInt);
        builder_.store(counter, old + change);
        return old.apply(Code::Min, old + change);
    }

    Term atomic() {
        constexpr std::array kCombiners{Code::Add, Code::And, Code::Or,  Code::Xor,
                                        Code::Min, Code::Max, Code::Min, Code::Max};
        const Resource& resource = resourceOf(argumentOf(call_, 0));
        const bool isBinary = name_ == "AtomicBinOp";
        const unsigned first = isBinary ? 2 : 1;
        const bool isImage = resource.layout == Layout::Image;
        Term next = argument(5);
        const Term old = isImage ? fetch(texelAt(coordinates(first, 3)), next.type, 1).front()
                                 : builder_.load(placeIn(resource, first), next.type);
        if (const std::uint64_t kind = numberOf(argumentOf(call_, 1)); isBinary && kind < kCombiners.size())
            next = (kind == 4 || kind == 5 ? old.asSigned() : old).apply(kCombiners.at(kind), next);
        else if (!isBinary)
            next = old.equals(argument(4)).choose(next, old);
        if (isImage)
            writeTexel(texelAt(coordinates(first, 3)), 0, next);
        else
            builder_.store(placeIn(resource, first), next);
        return old;
    }

    IrValues& values_;
    Builder& builder_;
    DxilInterface& interface_;
    const llvm::CallInst& call_;
    std::string_view name_;
};

} // namespace

std::optional<Terms> lowerDxResource(IrValues& values, DxilInterface& interface, const llvm::CallInst& call,
                                     std::string_view name) {
    return ResourceCall(values, interface, call, name).lower();
}

} // namespace passlens::stepper
