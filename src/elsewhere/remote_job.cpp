#include "elsewhere/remote_job.hpp"

#include <boost/algorithm/string/erase.hpp>

#include "process/executor.hpp"
#include "process/signals.hpp"
#include "util/strings.hpp"

namespace regress::elsewhere {
namespace {

class JobFollower {
public:
    JobFollower(Link& link, const std::function<Message(bool)>& request, Progress& progress)
        : link_(&link), request_(&request), progress_(&progress) {}

    // Once for each connection.
    JobEnding follow() {
        if (!job_.empty()) link_->wire().send({{"kind", "attend"}, {"job", job_}, {"events", events_}});
        for (;; job_.clear()) {
            if (job_.empty()) start();
            const Message last = await_end();
            if (last.at("kind") == "ended") release();
            const bool has_result = last.contains("result");
            if (has_result && (process::stop_signal() != 0 || !last["result"].at("was_stopped")))
                return {last["result"], last.at("output"), last.at("errors")};
            process::throw_if_interrupted();
            if (starts_ == process::most_losses) give_up(last.value("errors", ""));
            progress_->step("The job was ended on the far side. Starting it again.");
        }
    }

private:
    void start() {
        link_->send_project();
        Message message = (*request_)(starts_ > 0);
        message.update({{"kind", "start"}, {"job", new_token()}});
        link_->wire().send(message);
        job_ = message["job"];
        events_ = 0;
        ++starts_;
    }

    Message await_end() {
        for (bool has_asked_to_stop = false;;) {
            if (process::stop_signal() != 0 && !std::exchange(has_asked_to_stop, true))
                link_->wire().send({{"kind", "stop"}});
            std::optional<Message> message = link_->wire().receive(moment, *progress_);
            if (!message) continue;
            if (message->at("kind") != "event") return std::move(*message);
            events_ = message->at("events");
            std::string text = message->at("text");
            boost::erase_all(text, link_->far_top().native());
            message->at("is_step") ? progress_->step(text) : progress_->update([&] { return text; });
        }
    }

    // If this does not get there, the job's folder goes when it is old.
    void release() {
        try {
            link_->wire().send({{"kind", "done"}, {"job", job_}});
            link_->wire().flush();
        } catch (const process::NodeLost&) {
            return;
        }
    }

    [[noreturn]] void give_up(const std::string& errors) const {
        throw std::runtime_error(
            process::with_output(fmt::format("the job was ended {} times where '{}' leads; see whether it "
                                             "runs out of memory or time there",
                                             starts_, link_->via()),
                                 {.last_lines = process::last_lines_of(errors)}));
    }

    Link* link_;
    const std::function<Message(bool)>* request_;
    Progress* progress_;
    std::string job_;
    std::size_t events_ = 0;  // the bytes of them that we have seen
    int starts_ = 0;
};

}  // namespace

JobEnding run_remote_job(Link& link, const std::function<Message(bool is_again)>& request,
                         Progress& progress) {
    JobFollower follower(link, request, progress);
    std::optional<JobEnding> ending;
    link.persist([&] { ending = follower.follow(); });
    return std::move(ending).value_or(JobEnding());
}

}  // namespace regress::elsewhere
