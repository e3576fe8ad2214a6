#include "process/streams.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "process/signals.hpp"

namespace regress::process {

Streams::Streams(const LaunchOptions& options) : listener_(&options.on_output), output_(open_pipe()) {
    if (options.errors_apart) errors_ = open_pipe();
}

std::map<int, int> Streams::for_child() const {
    const Pipe& errors = errors_.writer.is_open() ? errors_ : output_;
    return {{STDOUT_FILENO, output_.writer.number()}, {STDERR_FILENO, errors.writer.number()}};
}

void Streams::pump(double seconds) {
    std::array<pollfd, 3> sources{{{output_.reader.number(), POLLIN, 0},
                                   {errors_.reader.number(), POLLIN, 0},
                                   {signal_descriptor(), POLLIN, 0}}};
    poll(sources.data(), sources.size(),
         static_cast<int>(std::ceil(std::clamp(seconds, 0.0, 3600.0) * 1000)));
    if (sources[0].revents != 0) read_from(output_);
    if (sources[1].revents != 0) read_from(errors_);
    if (sources[2].revents != 0) acknowledge_signals();
}

void Streams::drain() {
    constexpr int most_reads = 32;
    for (const Pipe* pipe : {&output_, &errors_}) {
        for (int reads = 0; reads < most_reads && pipe->reader.is_open() && read_from(*pipe); ++reads) {
        }
    }
}

bool Streams::read_from(const Pipe& pipe) {
    static thread_local std::array<char, 65536> buffer;
    const ssize_t size = read(pipe.reader.number(), buffer.data(), buffer.size());
    if (size <= 0) return false;
    const std::string_view bytes(buffer.data(), size);
    tail_.add(bytes);
    if (&pipe == &output_ && *listener_) (*listener_)(bytes);
    return true;
}

}  // namespace regress::process
