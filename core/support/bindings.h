// Lets a released struct gain fields. A structured binding has to name every field, so such a
// struct lists those of its release in released_fields(), and a binding then takes just these.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

namespace pinnscope {

template <class Struct>
concept Grown = !std::is_const_v<Struct> && requires { Struct::released_fields(); };

template <std::size_t index, class Struct>
  requires Grown<std::remove_cvref_t<Struct>>
constexpr auto&& get(Struct&& value) {
  return std::forward<Struct>(value).*
         std::get<index>(std::remove_cvref_t<Struct>::released_fields());
}

}  // namespace pinnscope

// NOLINTBEGIN(bugprone-std-namespace-modification): the language asks for these two
template <pinnscope::Grown Struct>
struct std::tuple_size<Struct> : std::tuple_size<decltype(Struct::released_fields())> {};

template <std::size_t index, pinnscope::Grown Struct>
struct std::tuple_element<index, Struct>
    : std::remove_reference<decltype(pinnscope::get<index>(std::declval<Struct&>()))> {};
// NOLINTEND(bugprone-std-namespace-modification)
