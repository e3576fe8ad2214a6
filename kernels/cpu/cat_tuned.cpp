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

// Two strips of one narrow width, a register of each at a time. Returns how many rows it did.
template <std::size_t width>
std::size_t interleave(const Strips& job, Range rows, float* to) {
    constexpr std::size_t rows_a_turn = 8 / width;
    // Where float i of the 16 comes from: 0 to 7 are the first strip's, and 8 to 15 the second's.
    constexpr auto source = [](std::size_t i) {
        return static_cast<int>(i / (2 * width) * width + i % width + i / width % 2 * 8);
    };
    const float* const first = job.strips[0].data;
    const float* const second = job.strips[1].data;
    std::size_t row = rows.begin;
    for (; row + rows_a_turn <= rows.end; row += rows_a_turn, to += 16) {
        const Eight a = *reinterpret_cast<const Eight*>(first + row * width);
        const Eight b = *reinterpret_cast<const Eight*>(second + row * width);
        *reinterpret_cast<Eight*>(to) = __builtin_shufflevector(
            a, b, source(0), source(1), source(2), source(3), source(4), source(5), source(6), source(7));
        *reinterpret_cast<Eight*>(to + 8) =
            __builtin_shufflevector(a, b, source(8), source(9), source(10), source(11), source(12),
                                    source(13), source(14), source(15));
    }
    return row - rows.begin;
}

std::size_t try_to_interleave(const Strips& job, Range rows, float* to) {
    if (job.strips.size() != 2 || job.strips[0].width != job.strips[1].width) return 0;
    switch (job.strips[0].width) {
        case 1: return interleave<1>(job, rows, to);
        case 2: return interleave<2>(job, rows, to);
        case 4: return interleave<4>(job, rows, to);
        default: return 0;
    }
}

// More streams than the processor's own prefetcher follows.
bool has_many_strips(const Strips& job) {
    return job.strips.size() > 4;
}

bool has_short_pieces(const Strips& job) {
    return job.columns < 64 * job.strips.size();
}

template <typename Writer>
void append_rows(const Strips& job, Range rows, Writer& writer) {
    const bool narrow = has_many_strips(job) && job.rows > 1 && job.columns < 256 * job.strips.size();
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
        for (const Strip& strip : job.strips) {
            const float* const from = strip.data + row * strip.width;
            for (std::size_t i = 0; narrow && i < strip.width; i += line_floats)
                prefetch(from, strip.width + i + line_floats - 1);
            writer.append(from, strip.width);
        }
    }
}

void gather_rows(const Strips& job, Range rows, float* to) {
    const std::size_t done = try_to_interleave(job, rows, to);
    CachedWriter writer(to + done * job.columns);
    append_rows(job, {rows.begin + done, rows.end}, writer);
}

void stream_rows(const Strips& job, Range rows) {
    StreamingWriter writer(job.output + rows.begin * job.columns);
    if (!has_short_pieces(job)) {
        append_rows(job, rows, writer);
        return;
    }
    // Short pieces are mostly ends, so it is quicker to put rows together in the first cache.
    alignas(64) std::array<float, 256> gathered;
    const std::size_t rows_a_turn = gathered.size() / job.columns;
    for (std::size_t row = rows.begin; row < rows.end; row += rows_a_turn) {
        const std::size_t count = std::min(rows_a_turn, rows.end - row);
        gather_rows(job, {row, row + count}, gathered.data());
        writer.append(gathered.data(), count * job.columns);
    }
}

// For too few rows to share out.
template <typename Writer>
void copy_columns(const Strips& job, Range columns) {
    const auto first = std::ranges::upper_bound(job.strips, columns.begin, {}, &Strip::column) - 1;
    for (std::size_t row = 0; row < job.rows; ++row) {
        Writer writer(job.output + row * job.columns + columns.begin);
        for (auto strip = first; strip != job.strips.end() && strip->column < columns.end; ++strip) {
            const std::size_t begin = std::max<std::size_t>(strip->column, columns.begin);
            const std::size_t end = std::min<std::size_t>(strip->column + strip->width, columns.end);
            writer.append(strip->data + row * strip->width + (begin - strip->column), end - begin);
        }
    }
}

// The share of the output to write past the cache: what would not stay there beside the inputs.
double share_to_stream(const Strips& job, std::size_t bytes, std::size_t parts, std::size_t cache_bytes) {
    // Many short pieces need, for their loads, the buffers that streaming would take.
    if (has_many_strips(job) && has_short_pieces(job)) return 0;
    // One thread gets no more from a well-filled cache than from memory.
    if (parts == 1) return bytes >= cache_bytes / 4 ? 1 : 0;
    const double usable = 0.65 * static_cast<double>(cache_bytes);  // others use the cache too
    return std::clamp(2 - usable / static_cast<double>(bytes), 0.0, 1.0);
}

void copy_part(const Strips& job, std::size_t part, std::size_t parts, double streamed) {
    const bool by_rows = parts == 1 || job.rows >= 8 * parts;
    const Range all = share_of(by_rows ? job.rows : job.columns, part, parts);
    const auto copy = [&](Range range, bool streaming) {
        if (range.begin == range.end) return;
        if (by_rows) {
            streaming ? stream_rows(job, range)
                      : gather_rows(job, range, job.output + range.begin * job.columns);
        } else {
            streaming ? copy_columns<StreamingWriter>(job, range) : copy_columns<CachedWriter>(job, range);
        }
    };
    // Half the threads stream first and half last, so that memory and cache are busy together.
    const bool streams_first = part % 2 == 0;
    const auto count = static_cast<double>(all.end - all.begin);
    const std::size_t turn =
        all.begin + static_cast<std::size_t>(count * (streams_first ? streamed : 1 - streamed));
    for (const bool first : {true, false})
        copy(first ? Range{all.begin, turn} : Range{turn, all.end}, first == streams_first);
}

}  // namespace

void join_strips(const Strips& job, Processor& processor) {
    const std::size_t bytes = job.rows * job.columns * sizeof(float);
    const std::size_t parts = processor.threads_for(bytes);
    const double streamed = share_to_stream(job, bytes, parts, processor.cache_bytes);
    const auto work = [&](std::size_t part) {
        processor.vectorised([&] { copy_part(Strips(job), part, parts, streamed); });
    };
    processor.pool.run(parts, std::ref(work));
}

}  // namespace regress::cpu
