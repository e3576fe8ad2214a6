#include "elsewhere/link.hpp"

#include <cmath>

#include "elsewhere/git_files.hpp"
#include "elsewhere/mirror.hpp"
#include "formats/own_json.hpp"
#include "git/digest.hpp"
#include "process/executor.hpp"
#include "process/signals.hpp"
#include "settings/options.hpp"
#include "util/clock.hpp"

namespace regress::elsewhere {

Link::Link(Route route, Cargo cargo, const std::string& purpose, Progress& progress)
    : route_(std::move(route)),
      cargo_(std::move(cargo)),
      mirror_(short_id(git::Digest().add(cargo_.root.native()).add(purpose).text())),
      git_need_(cargo_.root.empty() ? GitNeed::none : git_need_of(cargo_.root)),
      progress_(&progress) {}

fs::path Link::far_top() const {
    return top_of_mirror(greeting_.home, mirror_);
}

void Link::send_project() {
    if (cargo_.root.empty()) return;
    const Listing listing = list_project(cargo_, far_top());
    require_as_at_first(listing);
    send_files(listing, mirror_, *wire_, *progress_);
}

void Link::connect() {
    // The first login may have to pull an image, or wait in a queue.
    const double seconds = has_answered_ ? patience() / 4 : 5 * patience();
    login_ = std::make_unique<Login>(route_, frame_of({{"kind", "stop"}}), *progress_);
    const auto note_answer = [this] {
        has_answered_ = true;
        answered_at_ = steady_seconds();
    };
    start_station(*login_, {route_, git_need_, seconds, note_answer}, *progress_);
    wire_ = std::make_unique<Wire>(login_->from_it(), login_->to_it());
    const Message hello = wire_->expect("hello", *progress_);
    if (hello.at("version") != wire_version)
        throw OptionError(
            option::via,
            "the regress where '{}' leads is not ours; remove regress/via from its ~/.local/share", via());
    greeting_ = {hello.at("home").get<std::string>(),
                 formats::read_machine(formats::JsonValue::parse(hello.at("machine"), "the far machine", "")),
                 hello.at("cpus"), hello.at("cpu")};
}

void Link::drop(const std::string& reason) {
    wire_.reset();
    last_loss_ = reason + (login_ ? login_->remarks() : "");
    login_.reset();
    process::throw_if_interrupted();
    if (!has_answered_)
        throw Unreachable(
            option::via,
            "'{0}' gave no shell; check that `echo hostname | {0} sh` works, with a key or an agent "
            "where there is no terminal for a password, and with -i for a container: {1}",
            via(), last_loss_);
    if (!answered_at_) return;
    lost_at_ = steady_seconds();
    short_lives_ = lost_at_ < *answered_at_ + patience() ? short_lives_ + 1 : 0;
    answered_at_.reset();
    tries_ = 0;
    progress_->step(fmt::format("Lost the connection through {}: {}. Trying again.", via(), reason));
}

void Link::wait_to_retry() {
    constexpr int most_short_lives = 20;
    constexpr double longest_pause = 15;
    if (steady_seconds() > lost_at_ + patience() || short_lives_ > most_short_lives)
        throw std::runtime_error(
            fmt::format("the connection through '{}' did not come back; run the same command again, and a "
                        "bisect goes on where "
                        "it was: {}",
                        via(), last_loss_));
    const double pause =
        std::min({0.1 * std::exp2(tries_++) + 0.1 * short_lives_, longest_pause, patience() / 4});
    for (const double start = steady_seconds(); steady_seconds() < start + pause;
         process::throw_if_interrupted())
        std::this_thread::sleep_for(std::chrono::duration<double>(moment));
}

void Link::persist(const std::function<void()>& work) {
    for (;;) {
        try {
            if (!wire_ && has_answered_) wait_to_retry();
            if (!wire_) connect();
            work();
            return;
        } catch (const process::NodeLost& lost) {
            drop(lost.what());
        }
    }
}

}  // namespace regress::elsewhere
