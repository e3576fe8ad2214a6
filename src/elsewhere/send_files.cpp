#include <fstream>

#include "elsewhere/mirror.hpp"
#include "process/executor.hpp"
#include "process/signals.hpp"
#include "results/units.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::elsewhere {
namespace {

// Cuts large files into pieces, and gathers small ones, so that messages are of about one size.
class Packer {
public:
    Packer(Wire& wire, Progress& progress, std::string total)
        : wire_(&wire), progress_(&progress), total_(std::move(total)) {}

    void add(const std::string& path, std::istream& content) {
        for (bool is_last = false; !is_last;) {
            process::throw_if_interrupted();
            buffer_.resize(bytes_in_a_message);
            content.read(buffer_.data(), std::ssize(buffer_));
            const auto size = static_cast<std::size_t>(content.gcount());
            is_last = size < buffer_.size();
            if (is_last && !content.eof())
                throw process::NodeLost(path + " went away while it was being sent");
            pieces_.push_back({{"path", path}, {"bytes", buffer_.substr(0, size)}, {"is_last", is_last}});
            sent_ += size;
            gathered_ += size + path.size();
            if (gathered_ >= bytes_in_a_message) send(false);
        }
    }

    // The files that have `changed` since they were listed, such as a log, must not be noted under that id.
    void send(bool is_last, const std::vector<std::string>& changed = {}) {
        wire_->send({{"kind", "pieces"},
                     {"pieces", std::exchange(pieces_, {})},
                     {"is_last", is_last},
                     {"changed", changed}});
        gathered_ = 0;
        if (is_last) return;
        progress_->update([&] {
            return fmt::format("sent {} of {}", format_value(static_cast<double>(sent_), "B"), total_);
        });
    }

private:
    static constexpr std::size_t bytes_in_a_message = 1U << 20U;

    Wire* wire_;
    Progress* progress_;
    std::string total_;
    std::string buffer_;
    std::vector<Message> pieces_;
    std::size_t gathered_ = 0;
    std::size_t sent_ = 0;
};

}  // namespace

void send_files(const Listing& listing, const std::string& name, Wire& wire, Progress& progress) {
    wire.send({{"kind", "files"},
               {"name", name},
               {"files", listing.files()},
               {"repositories",
                transformed(listing.repositories, [](const fs::path& tree) { return tree.string(); })}});
    const std::vector<std::string> paths = wire.expect("lacking", progress).at("paths");
    if (paths.empty()) return;
    double bytes = 0;
    for (const std::string& path : paths) {
        // The far side chooses among what was offered, and gets nothing else.
        if (!listing.files().contains(path) || !S_ISREG(listing.files().at(path).mode))
            throw std::runtime_error(
                fmt::format("the far side asked for {}, which is none of the job's files", path));
        std::error_code gone;
        const std::string* text = listing.text_of(path);
        const std::uintmax_t size = text != nullptr ? text->size() : fs::file_size(path, gone);
        bytes += gone ? 0 : static_cast<double>(size);
    }
    progress.step(fmt::format("Sending {} of the project ({})", count_of(paths.size(), "file"),
                              format_value(bytes, "B")));
    Packer packer(wire, progress, format_value(bytes, "B"));
    std::vector<std::string> changed;
    for (const std::string& path : paths) {
        if (const std::string* text = listing.text_of(path)) {
            std::istringstream content(*text);
            packer.add(path, content);
            continue;
        }
        std::ifstream content(path, std::ios::binary);
        packer.add(path, content);
        if (!listing.is_as_listed(path)) changed.push_back(path);
    }
    packer.send(true, changed);
}

}  // namespace regress::elsewhere
