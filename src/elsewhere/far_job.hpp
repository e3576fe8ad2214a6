// A job on the far side. It is a process of its own, so that it outlasts a cut, and it speaks with whichever
// station attends to it through the files of one folder.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "elsewhere/wire.hpp"
#include "util/fs.hpp"

namespace regress::elsewhere {

// `regress far-job FOLDER`, with the message "start" as its input.
inline constexpr std::string_view far_job_word = "far-job";

// The station's view.
class JobFolder {
public:
    JobFolder(const fs::path& home, const std::string& name) : folder_(home / "jobs" / name) {}

    // The job holds the lock of the project's copy from now on.
    void start(const Message& request, Descriptor mirror_lock) const;

    [[nodiscard]] bool exists() const { return fs::exists(folder_); }
    [[nodiscard]] bool is_over() const;

    // Its steps and updates from that byte on, which moves past them.
    [[nodiscard]] std::vector<Message> events_from(std::size_t& start) const;

    // The message "ended". It lacks a "result" if the job was killed.
    [[nodiscard]] Message ending() const;

    // Without this, the job stops once patience is over.
    void note_attendance() const;

    void stop() const;
    void stop_and_wait() const;
    void remove() const;

private:
    fs::path folder_;
};

// The job's own view. `work` gets the request and a folder for its own files, and gives the result.
using FarWork = std::function<Message(const Message& request, const fs::path& folder, Progress& progress)>;
int run_as_far_job(const fs::path& folder, const FarWork& work);

}  // namespace regress::elsewhere
