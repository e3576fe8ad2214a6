#include <algorithm>

#include "kernels/cpu/copy.hpp"
#include "kernels/cpu/run.hpp"

namespace regress::cpu {
namespace {

using kernels::Strip;

struct Range {
    std::size_t begin;
    std::size_t end;
};

Range share_of(std::size_t count, std::size_t part, std::size_t parts) {
    return {count * part / parts, count * (part + 1) / parts};
}

// Two strips of one narrow width, a register of each at a time. Returns the first row that is left.
template <std::size_t width>
std::size_t interleave(const Strips& job, Range rows) {
    constexpr std::size_t rows_a_turn = 8 / width;
    // Where float i of the 16 comes from: 0 to 7 are the first strip's, and 8 to 15 the second's.
    constexpr auto source = [](std::size_t i) {
        return static_cast<int>(i / (2 * width) * width + i % width + i / width % 2 * 8);
    };
    const float* const first = job.strips[0].data;
    const float* const second = job.strips[1].data;
    float* const output = job.output;
    std::size_t row = rows.begin;
    for (; row + rows_a_turn <= rows.end; row += rows_a_turn) {
        const Eight a = *reinterpret_cast<const Eight*>(first + row * width);
        const Eight b = *reinterpret_cast<const Eight*>(second + row * width);
        float* const to = output + 2 * row * width;
        *reinterpret_cast<Eight*>(to) = __builtin_shufflevector(
            a, b, source(0), source(1), source(2), source(3), source(4), source(5), source(6), source(7));
        *reinterpret_cast<Eight*>(to + 8) =
            __builtin_shufflevector(a, b, source(8), source(9), source(10), source(11), source(12),
                                    source(13), source(14), source(15));
    }
    return row;
}

std::size_t try_to_interleave(const Strips& job, Range rows) {
    if (job.strips.size() != 2 || job.strips[0].width != job.strips[1].width) return rows.begin;
    switch (job.strips[0].width) {
        case 1: return interleave<1>(job, rows);
        case 2: return interleave<2>(job, rows);
        case 4: return interleave<4>(job, rows);
        default: return rows.begin;
    }
}

// Writes the output in order.
void copy_rows(const Strips& job, Range rows) {
    rows.begin = try_to_interleave(job, rows);
    float* to = job.output + rows.begin * job.columns;
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
        for (const Strip& strip : job.strips) {
            copy_floats(to, strip.data + row * strip.width, strip.width);
            to += strip.width;
        }
    }
}

// For too few rows to share out.
void copy_columns(const Strips& job, Range columns) {
    const auto first = std::ranges::upper_bound(job.strips, columns.begin, {}, &Strip::column) - 1;
    for (std::size_t row = 0; row < job.rows; ++row) {
        for (auto strip = first; strip != job.strips.end() && strip->column < columns.end; ++strip) {
            const std::size_t begin = std::max<std::size_t>(strip->column, columns.begin);
            const std::size_t end = std::min<std::size_t>(strip->column + strip->width, columns.end);
            copy_floats(job.output + row * job.columns + begin,
                        strip->data + row * strip->width + (begin - strip->column), end - begin);
        }
    }
}

}  // namespace

void join_strips(const Strips& job, Processor& processor) {
    const std::size_t parts = processor.threads_for(job.rows * job.columns * sizeof(float));
    const bool by_rows = parts == 1 || job.rows >= 8 * parts;
    const auto copy_part = [&](std::size_t part) {
        processor.vectorised([&] {
            if (by_rows) {
                copy_rows(job, share_of(job.rows, part, parts));
            } else {
                copy_columns(job, share_of(job.columns, part, parts));
            }
        });
    };
    processor.pool.run(parts, std::ref(copy_part));
}

}  // namespace regress::cpu
