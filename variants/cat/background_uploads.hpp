#pragma once

#include <atomic>
#include <exception>
#include <thread>

#include "kernels/device.hpp"
#include "stats/random.hpp"

namespace regress::cat {

// A training job's data loader: a thread that uploads batches of random sizes, on a stream of its own.
class BackgroundUploads {
public:
    explicit BackgroundUploads(Device& device);
    BackgroundUploads(const BackgroundUploads&) = delete;
    BackgroundUploads& operator=(const BackgroundUploads&) = delete;
    ~BackgroundUploads();

    // Returns once uploads are flowing.
    void start();

    // Throws what went wrong since.
    void stop();

private:
    void upload_until_stopped();

    std::shared_ptr<void> source_;
    std::shared_ptr<void> target_;
    std::unique_ptr<Stream> stream_;
    stats::Random random_{46097};
    std::atomic<bool> flowing_ = false;
    std::exception_ptr error_;
    std::atomic<bool> stopping_ = false;
    std::thread thread_;
};

}  // namespace regress::cat
