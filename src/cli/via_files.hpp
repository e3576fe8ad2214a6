// What a far job leaves besides its report, and that belongs on our machine: its points for the history, the
// baseline that it recorded, and the patches and logs that the report names.
#pragma once

#include "elsewhere/wire.hpp"
#include "results/document.hpp"
#include "settings/option_resolver.hpp"

namespace regress::cli {

// A bisect's is that of its ends.
Report& report_in(Document& document);

// The far end.
elsewhere::Message files_to_return(const settings::CommandLine& typed, const Document& document,
                                   const fs::path& history);

// Ours. The far side gives the bytes, and never the place.
class ReturningFiles {
public:
    // Before the job, so that it does not end with a baseline that cannot be saved.
    explicit ReturningFiles(const settings::OptionResolver& resolver);

    // The document then names our copies.
    void keep(const elsewhere::Message& files, Document& document) const;

private:
    void keep_baseline(const std::string& text, const Params& programs) const;

    const settings::OptionResolver* resolver_;
    fs::path baseline_;  // if one is being recorded
    std::string baseline_before_;
};

}  // namespace regress::cli
