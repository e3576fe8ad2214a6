#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "kernels/cat.hpp"
#include "kernels/cat_tuned.hpp"
#include "kernels/elementwise.hpp"
#include "kernels/matrix.hpp"
#include "kernels/tile.hpp"

namespace regress::kernels {

// Every kernel. Each back end compiles all that stand here.
using List = std::tuple<CatStaged, CatByValue, CatSpilled, CatFew, CatMany, CatAny, MapDense, MapStrided,
                        Multiply, SumRows, Tile, TileGradient>;

inline constexpr std::size_t kernel_count = std::tuple_size_v<List>;

// The limit of HIP, and of CUDA before 12.1.
inline constexpr std::size_t most_argument_bytes = 4096;

// A kernel's place in the list, by which a back end knows it.
template <typename Kernel, std::size_t from = 0>
constexpr std::size_t number_of() {
    static_assert(from < kernel_count, "add the kernel to kernels::List");
    static_assert(sizeof(Kernel) <= most_argument_bytes, "a GPU cannot take arguments of this size");
    static_assert(std::is_trivially_copyable_v<Kernel>, "arguments travel as bytes");
    if constexpr (std::is_same_v<Kernel, std::tuple_element_t<from, List>>) {
        return from;
    } else {
        return number_of<Kernel, from + 1>();
    }
}

// An array of `entry(std::type_identity<Kernel>())` for every kernel, by number.
template <typename Entry>
constexpr auto table_of(Entry entry) {
    return [&]<std::size_t... number>(std::index_sequence<number...>) {
        return std::array{entry(std::type_identity<std::tuple_element_t<number, List>>())...};
    }(std::make_index_sequence<kernel_count>());
}

}  // namespace regress::kernels
