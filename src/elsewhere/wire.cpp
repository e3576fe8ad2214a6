#include "elsewhere/wire.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <zstd.h>

#include <charconv>

#include "process/executor.hpp"
#include "process/signals.hpp"
#include "results/units.hpp"
#include "util/clock.hpp"

namespace regress::elsewhere {
namespace {

constexpr std::size_t length_digits = 8;
constexpr std::size_t most_unsent_bytes = 1U << 20U;
constexpr std::size_t most_unread_messages = 32;
constexpr std::size_t most_message_bytes = std::size_t{1} << 31U;

std::optional<Message> message_in(std::string_view frame) {
    const std::size_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > most_message_bytes) return std::nullopt;
    std::string packed(size, 0);
    if (ZSTD_decompress(packed.data(), size, frame.data(), frame.size()) != size) return std::nullopt;
    Message message = Message::from_msgpack(packed, true, false);
    return message.contains("kind") ? std::make_optional(std::move(message)) : std::nullopt;
}

}  // namespace

double patience() {
    constexpr double usual_seconds = 120;
    const std::string given = own_variable(patience_variable);
    return given.empty() ? usual_seconds : parse_duration(given, patience_variable);
}

std::string frame_of(const Message& message) {
    std::string packed;
    Message::to_msgpack(message, packed);
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string frame(ZSTD_compressBound(packed.size()), 0);
    const std::size_t size =
        ZSTD_compress2(context.get(), frame.data(), frame.size(), packed.data(), packed.size());
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    frame.resize(size);
    return fmt::format("{:0{}x}", size, length_digits) + frame;
}

Wire::Wire(int input, int output, std::function<void()> on_loss)
    : input_(input), output_(output), on_loss_(std::move(on_loss)) {
    process::catch_signals();  // SIGPIPE among them
    for (const int end : {input, output, alarm_.writer.number()})
        fcntl(end, F_SETFL, fcntl(end, F_GETFL) | O_NONBLOCK);
    thread_ = std::thread(&Wire::pump, this);
}

Wire::~Wire() {
    {
        const std::lock_guard held(mutex_);
        is_closing_ = true;
    }
    wake();
    thread_.join();
}

void Wire::wake() const {
    [[maybe_unused]] const auto written = write(alarm_.writer.number(), "", 1);
}

void Wire::send(const Message& message) {
    const std::string frame = frame_of(message);
    std::unique_lock held(mutex_);
    while (!changed_.wait_for(held, std::chrono::milliseconds(100),
                              [&] { return !loss_.empty() || outbox_.size() < most_unsent_bytes; }))
        process::throw_if_interrupted();
    if (!loss_.empty()) throw process::NodeLost(loss_);
    outbox_ += frame;
    wake();
}

void Wire::flush() {
    std::unique_lock held(mutex_);
    changed_.wait_for(held, std::chrono::seconds(2), [&] { return !loss_.empty() || outbox_.empty(); });
}

std::optional<Message> Wire::receive(double seconds) {
    std::unique_lock held(mutex_);
    if (!changed_.wait_for(held, std::chrono::duration<double>(seconds),
                           [&] { return !loss_.empty() || !inbox_.empty(); }))
        return std::nullopt;
    if (inbox_.empty()) throw process::NodeLost(loss_);
    if (inbox_.size() >= most_unread_messages) wake();
    std::optional<Message> message = std::make_optional(std::move(inbox_.front()));
    inbox_.pop_front();
    return message;
}

std::optional<Message> Wire::receive(double seconds, Progress& progress) {
    std::optional<Message> message = receive(seconds);
    if (message && message->at("kind") == "error")
        throw std::runtime_error(message->at("text").get<std::string>());
    if (!message || message->at("kind") != "step") return message;
    progress.step(message->at("text"));
    return std::nullopt;
}

Message Wire::expect(std::string_view kind, Progress& progress) {
    for (;;) {
        process::throw_if_interrupted();
        std::optional<Message> message = receive(moment, progress);
        if (!message) continue;
        if (message->at("kind") == "stop") throw Interrupted();
        if (message->at("kind").get<std::string>() != kind)
            throw process::NodeLost("its messages came out of order");
        return std::move(*message);
    }
}

std::string Wire::read_some() {
    std::array<char, 65536> buffer{};
    const ssize_t got = read(input_, buffer.data(), buffer.size());
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) return "it was closed";
    unread_.append(buffer.data(), std::max<ssize_t>(got, 0));
    while (unread_.size() >= length_digits) {
        std::size_t size = 0;
        const char* const end = unread_.data() + length_digits;
        if (std::from_chars(unread_.data(), end, size, 16).ptr != end) return "it damaged a message";
        if (unread_.size() < length_digits + size) break;
        std::optional<Message> message = message_in({end, size});
        if (!message) return "it damaged a message";
        if (message->at("kind") != "alive") inbox_.push_back(std::move(*message));
        unread_.erase(0, length_digits + size);
    }
    return "";
}

bool Wire::write_some() {
    const ssize_t written = write(output_, outbox_.data(), outbox_.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return false;
    outbox_.erase(0, std::max<ssize_t>(written, 0));
    return true;
}

void Wire::pump() {
    const double interval = std::min(2.0, most_silence_ / 8);
    const std::string sign_of_life = frame_of({{"kind", "alive"}});
    double last_sign = steady_seconds();
    std::unique_lock held(mutex_);
    // Counted in waits, so that being stopped ourselves is not taken for the other's silence.
    for (double silence = 0; loss_.empty() && !is_closing_; changed_.notify_all()) {
        const double start = steady_seconds();
        if (outbox_.empty() && start >= last_sign + interval) {
            outbox_ = sign_of_life;
            last_sign = start;
        }
        const bool listens = inbox_.size() < most_unread_messages;
        std::array<pollfd, 3> ends{{{listens ? input_ : -1, POLLIN, 0},
                                    {outbox_.empty() ? -1 : output_, POLLOUT, 0},
                                    {alarm_.reader.number(), POLLIN, 0}}};
        held.unlock();
        poll(ends.data(), ends.size(), static_cast<int>(1000 * interval) + 1);
        std::array<char, 256> rings{};
        [[maybe_unused]] const auto rung = read(alarm_.reader.number(), rings.data(), rings.size());
        held.lock();
        silence =
            ends[0].revents != 0 || !listens ? 0 : silence + std::min(steady_seconds() - start, interval);
        // The other's last words come before the news that it no longer listens.
        if (ends[0].revents != 0) loss_ = read_some();
        if (ends[1].revents != 0 && !write_some() && ends[0].revents == 0) loss_ = "it was closed";
        if (silence > most_silence_) loss_ = fmt::format("it gave no sign of life for {:g} s", most_silence_);
    }
    held.unlock();
    if (!loss_.empty() && on_loss_) on_loss_();
}

}  // namespace regress::elsewhere
