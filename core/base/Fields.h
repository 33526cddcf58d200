// A struct names its fields once, in its last line. That list gives its wire form (Wire.h) and its
// JSON (core/protocol/Json.h), whose keys are the names in snake case unless marked otherwise:
//
//     TILESCOPE_FIELDS(printedLine, JSON_AS(unmet, checklist), JSON_INLINE(op), NO_JSON(a, b))
#pragma once

/// Has another key.
#define JSON_AS(field, key) field
/// Its own keys stand in its place.
#define JSON_INLINE(field) field
/// Only for the wire.
#define NO_JSON(...) __VA_ARGS__

/// The order is free. The binding does not compile unless each field is there just once.
#define TILESCOPE_FIELDS(...)                                                                      \
  static constexpr const char *fieldList = #__VA_ARGS__;                                           \
  void listNamesEveryField() const { [[maybe_unused]] const auto &[__VA_ARGS__] = *this; }         \
  auto withFields(auto takeFields) { return takeFields(__VA_ARGS__); }                             \
  auto withFields(auto takeFields) const { return takeFields(__VA_ARGS__); }

namespace tilescope {

template <class T>
concept HasFields = requires { T::fieldList; };

template <class T, template <class...> class Template>
constexpr bool isA = false;
template <template <class...> class Template, class... Args>
constexpr bool isA<Template<Args...>, Template> = true;

} // namespace tilescope
