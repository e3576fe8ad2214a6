// Apart from errors.hpp, so that a GPU's compiler need not read fmt.
#pragma once

#include <optional>
#include <stdexcept>

namespace regress::inline util {

// A build or a run went wrong. The first line says how; the others quote the command's output.
class Failure : public std::runtime_error {
public:
    explicit Failure(const std::string& what, std::optional<std::size_t> its_side = {})
        : std::runtime_error(what), side(its_side) {}

    std::optional<std::size_t> side;  // the number of the side whose run it was, where one is to blame
};

// A failure that says nothing about the code, such as a failed checkout or a killed build. It is not cached.
class TransientFailure : public Failure {
public:
    using Failure::Failure;
};

}  // namespace regress::inline util
