#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "store/base/format.hpp"

namespace bg {

/// A failure, with a message for the user that names the action, the object and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request itself is wrong, so that repeating it cannot help.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The database could not be read or written.
class StoreError : public Error {
 public:
  enum class Cause { Busy, Full, Gone, Corrupt, Other };

  StoreError(Cause cause, const std::string& message) : Error(message), cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// A failed system call: "Cannot <action> <object>: <cause>".
class SystemError : public Error {
 public:
  SystemError(std::string_view action, std::string_view object, int number = errno)
      : Error(formatted("Cannot {} {}: {}", action, object, std::strerror(number))),
        number_(number) {}
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

}  // namespace bg
