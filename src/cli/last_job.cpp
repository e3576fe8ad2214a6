#include "cli/last_job.hpp"

#include "git/digest.hpp"
#include "git/repository.hpp"
#include "report/outline.hpp"
#include "report/writers.hpp"
#include "store/cache.hpp"
#include "util/files.hpp"

namespace regress::cli {

fs::path last_job_file() {
    return store::cache_folder() / "reports" /
           (git::Digest().add(git::project_root(fs::current_path()).native()).text() + ".json");
}

void keep_as_last_job(const Document& document) {
    const Report* report = report::comparison_in(document);
    if (report == nullptr || report->is_from_files()) return;
    try {
        write_file(last_job_file(), report::write_as("json", document));
    } catch (const std::runtime_error&) {
        return;
    }
}

}  // namespace regress::cli
