// The encoding of messages between PassLens and its worker. Both come from one build, so it is never stored.
#pragma once

#include "core/model/basics.h"

#include <cstring>
#include <stdexcept>
#include <tuple>
#include <variant>

namespace passlens::wire {

/// Specialised with `static auto of(auto& value)`, which ties the members of a struct that owns memory.
template <typename T>
struct Fields;

template <typename T>
concept Sequence = requires(T sequence) { sequence.resize(0); };

template <typename T>
concept Nullable = requires(T nullable) { nullable.reset(); };

template <typename T>
concept Variant = requires(T variant) { variant.index(); };

template <typename T>
void write(std::string& out, const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (Sequence<T>) {
        write(out, value.size());
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>)
            out.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(typename T::value_type));
        else
            for (const auto& item : value)
                write(out, item);
    } else if constexpr (Nullable<T>) {
        write(out, static_cast<bool>(value));
        if (value)
            write(out, *value);
    } else if constexpr (Variant<T>) {
        write(out, value.index());
        std::visit([&out](const auto& content) { write(out, content); }, value);
    } else {
        std::apply([&out](const auto&... members) { (write(out, members), ...); }, Fields<T>::of(value));
    }
}

inline void take(std::string_view& in, void* target, std::size_t size) {
    if (size > in.size())
        throw std::runtime_error("a message from the worker is damaged");
    if (size > 0)
        std::memcpy(target, in.data(), size);
    in.remove_prefix(size);
}

template <typename T>
T read(std::string_view& in);

template <typename T>
void read(std::string_view& in, T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        take(in, &value, sizeof value);
    } else if constexpr (Sequence<T>) {
        value.resize(std::min(read<std::size_t>(in), in.size() + 1));
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>)
            take(in, value.data(), value.size() * sizeof(typename T::value_type));
        else
            for (auto& item : value)
                read(in, item);
    } else if constexpr (Nullable<T>) {
        using Content = std::remove_cvref_t<decltype(*value)>;
        if (!read<bool>(in))
            return;
        if constexpr (requires { value.emplace(); })
            read(in, value.emplace());
        else
            value = std::make_shared<Content>(read<Content>(in));
    } else if constexpr (Variant<T>) {
        [&, index = read<std::size_t>(in)]<std::size_t... Each>(std::index_sequence<Each...>) {
            ((Each == index ? read(in, value.template emplace<Each>()) : void()), ...);
        }(std::make_index_sequence<std::variant_size_v<T>>());
    } else {
        std::apply([&in](auto&... members) { (read(in, members), ...); }, Fields<T>::of(value));
    }
}

template <typename T>
T read(std::string_view& in) {
    T value{};
    read(in, value);
    return value;
}

} // namespace passlens::wire
