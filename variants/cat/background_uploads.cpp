#include "variants/cat/background_uploads.hpp"

#include <cstring>
#include <utility>

namespace regress::cat {
namespace {

constexpr std::size_t largest_upload = 1 << 20;

std::shared_ptr<void> upload_buffer(Device& device, Memory kind) {
    return {device.allocate(largest_upload, kind),
            [&device, kind](void* memory) { device.release(memory, kind); }};
}

}  // namespace

BackgroundUploads::BackgroundUploads(Device& device)
    : source_(upload_buffer(device, Memory::pinned)),
      target_(upload_buffer(device, Memory::device)),
      stream_(device.make_stream()) {
    std::memset(source_.get(), 1, largest_upload);
}

BackgroundUploads::~BackgroundUploads() {
    stopping_ = true;
    if (thread_.joinable()) thread_.join();
}

void BackgroundUploads::start() {
    flowing_ = stopping_ = false;
    thread_ = std::thread(&BackgroundUploads::upload_until_stopped, this);
    while (!flowing_) std::this_thread::yield();
}

void BackgroundUploads::stop() {
    stopping_ = true;
    thread_.join();
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void BackgroundUploads::upload_until_stopped() {
    try {
        while (!stopping_) {
            stream_->copy(target_.get(), source_.get(), 1 + random_.below(largest_upload),
                          Direction::to_device);
            flowing_ = true;
            stream_->finish();
        }
    } catch (...) {
        error_ = std::current_exception();
        flowing_ = true;
    }
}

}  // namespace regress::cat
