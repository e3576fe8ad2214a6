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

template <typename Writer>
void append_rows(const Strips& job, Range rows, Writer& writer) {
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
        for (const Strip& strip : job.strips) writer.append(strip.data + row * strip.width, strip.width);
    }
}

// The rows to take at a time where pieces are short, or none: enough to read each strip in long runs, and few
// enough to stay in a core's own cache.
std::size_t rows_in_a_band(const Strips& job) {
    constexpr std::size_t short_piece = 64;
    constexpr std::size_t run_floats = 512;
    constexpr std::size_t most_floats = 1 << 15;
    if (job.rows == 1 || job.columns >= short_piece * job.strips.size()) return 0;
    return std::min(run_floats * job.strips.size(), most_floats) / job.columns;
}

// A strip at a time. The processor's prefetcher follows only a few, so this asks for those that come next.
template <typename AfterStrip>
void gather_band(const Strips& job, Range rows, float* to, AfterStrip after_strip) {
    constexpr std::size_t strips_ahead = 3;
    const std::size_t count = rows.end - rows.begin;
    const std::size_t columns = job.columns;
    for (std::size_t index = 0; index < job.strips.size(); ++index) {
        const Strip strip = job.strips[index];
        const Strip coming = job.strips[(index + strips_ahead) % job.strips.size()];
        const std::size_t coming_row = rows.begin + (index + strips_ahead) / job.strips.size() * count;
        std::size_t asked = coming_row * coming.width;
        const float* from = strip.data + rows.begin * strip.width;
        for (std::size_t row = 0; row < count; ++row, from += strip.width) {
            for (; asked < (coming_row + row + 1) * coming.width; asked += line_floats)
                prefetch(coming.data, asked);
            copy_floats(to + row * columns + strip.column, from, strip.width);
        }
        after_strip(strip);
    }
}

void gather_rows(const Strips& job, Range rows) {
    rows.begin += try_to_interleave(job, rows, job.output + rows.begin * job.columns);
    const std::size_t band = rows_in_a_band(job);
    if (band == 0) {
        CachedWriter writer(job.output + rows.begin * job.columns);
        append_rows(job, rows, writer);
        return;
    }
    for (std::size_t row = rows.begin; row < rows.end; row += band)
        gather_band(job, {row, std::min(row + band, rows.end)}, job.output + row * job.columns,
                    [](const Strip&) {});
}

void stream_rows(const Strips& job, Range rows) {
    StreamingWriter writer(job.output + rows.begin * job.columns);
    // Two narrow strips go through a buffer that is small enough for their loads and stores to overlap.
    alignas(64) std::array<float, 256> interleaved;
    const auto interleave_some = [&] {
        const Range some{rows.begin, std::min(rows.begin + interleaved.size() / job.columns, rows.end)};
        return try_to_interleave(job, some, interleaved.data());
    };
    for (std::size_t done = interleave_some(); done > 0; done = interleave_some()) {
        writer.append(interleaved.data(), done * job.columns);
        rows.begin += done;
    }

    const std::size_t band = rows_in_a_band(job);
    if (band == 0) {
        append_rows(job, rows, writer);
        return;
    }
    // Short pieces are mostly ends, so they are put together in the cache first. One band leaves while the
    // next is gathered, which keeps loads and stores in flight together.
    thread_local std::vector<float> buffers;
    buffers.resize(std::max(buffers.size(), 2 * band * job.columns));
    float* gathering = buffers.data();
    float* leaving = gathering + band * job.columns;
    std::size_t rows_leaving = 0;
    for (std::size_t row = rows.begin; row < rows.end; row += band) {
        const Range next{row, std::min(row + band, rows.end)};
        gather_band(job, next, gathering, [&](const Strip& strip) {
            writer.append(leaving + strip.column * rows_leaving, strip.width * rows_leaving);
        });
        std::swap(gathering, leaving);
        rows_leaving = next.end - row;
    }
    writer.append(leaving, rows_leaving * job.columns);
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
double share_to_stream(std::size_t bytes, std::size_t parts, std::size_t cache_bytes) {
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
            streaming ? stream_rows(job, range) : gather_rows(job, range);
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
    const double streamed = share_to_stream(bytes, parts, processor.cache_bytes);
    const auto work = [&](std::size_t part) {
        processor.vectorised([&] { copy_part(Strips(job), part, parts, streamed); });
    };
    processor.pool.run(parts, std::ref(work));
}

}  // namespace regress::cpu
