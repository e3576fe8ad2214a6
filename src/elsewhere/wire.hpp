// Messages between two regresses, through the standard input and output of a --via. Each is a JSON object
// with a "kind", sent as MessagePack in a zstd frame with a checksum, after its length. station.hpp lists the
// kinds.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <thread>

#include "util/descriptor.hpp"
#include "util/progress.hpp"

namespace regress::elsewhere {

// Both ends are copies of one program, so they differ only if a copy was tampered with.
inline constexpr int wire_version = 1;

using Message = nlohmann::json;

// For how many seconds a lost connection is tried again, and a far job goes on without one.
inline constexpr const char* patience_variable = "REGRESS_VIA_PATIENCE";
double patience();

// How long either end waits before it looks at other things, in seconds.
inline constexpr double moment = 0.1;

std::string frame_of(const Message& message);

// A thread of its own moves the bytes and gives signs of life, so either end may be busy for any time.
class Wire : boost::noncopyable {
public:
    // The descriptors outlive it. `on_loss` is called on that thread.
    Wire(int input, int output, std::function<void()> on_loss = nullptr);
    ~Wire();

    // Waits while much is yet to be written. Throws NodeLost.
    void send(const Message& message);

    // Waits a moment for all to be written.
    void flush();

    // Absent if none came within that time. Throws NodeLost once all that came before the loss was taken.
    std::optional<Message> receive(double seconds);

    // The same, but a "step" goes to `progress`, and an "error" is thrown.
    std::optional<Message> receive(double seconds, Progress& progress);

    // Waits for the next of those, which has to be of this kind. Throws Interrupted too.
    Message expect(std::string_view kind, Progress& progress);

private:
    void pump();
    std::string read_some();  // gives what went wrong, or nothing
    bool write_some();
    void wake() const;

    int input_;
    int output_;
    std::function<void()> on_loss_;
    double most_silence_ = patience() / 4;
    Pipe alarm_ = open_pipe();
    std::string unread_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::string outbox_;
    std::deque<Message> inbox_;
    std::string loss_;
    bool is_closing_ = false;
    std::thread thread_;
};

}  // namespace regress::elsewhere
