#include "elsewhere/venues.hpp"

#include "elsewhere/link.hpp"
#include "executors/protocol.hpp"
#include "process/signals.hpp"

namespace regress::elsewhere {
namespace {

// An agent is sent the difference from our environment. Here all of a command's variables go, and none of
// ours.
Message launch_message(const process::Command& command, const process::LaunchOptions& options) {
    Message message{{"kind", "launch"}, {"command", command}, {"options", options}};
    const auto as_additions = [](Message& sent, const process::Command& original) {
        sent["environment"] = Message::diff(Message::object(), original.environment);
    };
    as_additions(message["command"], command);
    if (options.prepare) as_additions(message["options"]["prepare"], *options.prepare);
    if (options.server) as_additions(message["options"]["server"]["command"], options.server->command);
    if (options.server && options.server->ready)
        as_additions(message["options"]["server"]["ready"], *options.server->ready);
    return message;
}

class FarVenue : public process::Venue {
public:
    // `on_turn` is called before each launch.
    FarVenue(const Route& route, const Cargo& cargo, const std::string& purpose, Progress& progress,
             std::function<void(FarVenue&)> on_turn)
        : link_(route, cargo, route.via + "\n" + purpose, progress),
          root_(cargo.root),
          progress_(&progress),
          on_turn_(std::move(on_turn)) {
        set_up();
    }

    [[nodiscard]] fs::path project() const override { return below(link_.far_top(), root_); }
    [[nodiscard]] fs::path scratch_folder() const override {
        return link_.far_top().parent_path() / "scratch";
    }
    [[nodiscard]] const Machine& machine() const override { return link_.greeting().machine; }
    [[nodiscard]] const process::Cpus& cpus() const override { return link_.greeting().cpus; }
    [[nodiscard]] int cpu() const override { return cpu_; }
    [[nodiscard]] std::string node() const override { return machine().host; }
    [[nodiscard]] std::size_t serial() const override { return 0; }

    process::Outcome build(const process::Command& command, std::optional<double> timeout) override {
        if (!build_) {
            build_ = {command, {.timeout = timeout, .spare_leftovers = true, .own_watchdog = true}};
            on_turn_(*this);
            try {
                run_build();
            } catch (const process::NodeLost& lost) {
                recover(lost);
            }
        }
        return built_;
    }

    process::Outcome launch(const process::Command& command, const process::LaunchOptions& options) override {
        // That would end a server, which goes with the connection anyway.
        if (command.words.empty() && process::stop_signal() != 0) return {};
        on_turn_(*this);
        try {
            process::Outcome outcome = ask(command, options);
            has_leftovers_ = outcome.left_running;
            return outcome;
        } catch (const process::NodeLost& lost) {
            recover(lost);
            throw;
        }
    }

    // What a preparation has left running would disturb the other side, if they share a machine.
    void end_leftovers() {
        try {
            if (std::exchange(has_leftovers_, false)) ask({}, {});
        } catch (const process::NodeLost& lost) {
            recover(lost);
        }
    }

private:
    void set_up() {
        link_.persist([this] {
            cpu_ = link_.greeting().cpu;
            link_.send_project();
            run_build();
        });
    }

    void run_build() {
        if (!build_) return;
        progress_->step("Building through " + link_.via());
        built_ = ask(build_->first, build_->second);
    }

    void recover(const process::NodeLost& lost) {
        link_.drop(lost.what());
        set_up();
        if (!built_.problem.empty())
            throw TransientFailure(
                process::with_output(fmt::format("after a lost connection, the build through '{}' {}",
                                                 link_.via(), built_.problem),
                                     built_));
    }

    process::Outcome ask(const process::Command& command, const process::LaunchOptions& options) {
        link_.wire().send(launch_message(command, options));
        for (;;) {
            process::throw_if_interrupted();
            const std::optional<Message> message = link_.wire().receive(moment, *progress_);
            if (!message) continue;
            if (options.on_output) options.on_output(message->at("bytes").get_ref<const std::string&>());
            if (message->at("kind") != "outcome") continue;
            cpu_ = message->at("cpu");
            return message->at("outcome");
        }
    }

    Link link_;
    fs::path root_;
    Progress* progress_;
    std::function<void(FarVenue&)> on_turn_;
    std::optional<std::pair<process::Command, process::LaunchOptions>> build_;
    process::Outcome built_;
    int cpu_ = 0;
    bool has_leftovers_ = false;
};

class Venues : public process::Executor, private Progress {
public:
    Venues(Cargo cargo, fs::path folder) : cargo_(std::move(cargo)), folder_(std::move(folder)) {}

    [[nodiscard]] bool is_here() const override { return false; }
    [[nodiscard]] std::optional<Machine> machine() const override { return machine_; }
    void tell(Progress* progress) override { progress_ = progress; }

    void release() override {
        latest_ = nullptr;
        venues_.clear();
    }

    process::Venue& venue(const std::string& via, const std::string& purpose) override {
        std::unique_ptr<FarVenue>& found = venues_[{via, purpose}];
        if (found) return *found;
        const auto take_turn = [this](FarVenue& next) {
            if (FarVenue* before = std::exchange(latest_, &next); before != nullptr && before != &next)
                before->end_leftovers();
        };
        try {
            found = std::make_unique<FarVenue>(Route{via, folder_}, cargo_, purpose,
                                               static_cast<Progress&>(*this), take_turn);
        } catch (const Unreachable& error) {
            throw TransientFailure(error.what());
        }
        if (!machine_) machine_ = found->machine();
        return *found;
    }

private:
    void step(const std::string& line) override {
        if (progress_ != nullptr) progress_->step(line);
    }

    void update(const std::function<std::string()>& describe) override {
        if (progress_ != nullptr) progress_->update(describe);
    }

    Cargo cargo_;
    fs::path folder_;
    Progress* progress_ = nullptr;
    std::map<std::pair<std::string, std::string>, std::unique_ptr<FarVenue>> venues_;
    FarVenue* latest_ = nullptr;
    std::optional<Machine> machine_;  // of the first
};

}  // namespace

std::unique_ptr<process::Executor> venues_executor(Cargo cargo, fs::path folder) {
    return std::make_unique<Venues>(std::move(cargo), std::move(folder));
}

}  // namespace regress::elsewhere
