// The file that makes a CI service run the gate: one of configs/ci, filled in for a project.
#pragma once

#include <string>

#include "git/repository.hpp"

namespace regress::ci {

struct JobWanted {
    std::string service;  // "github" or "gitlab"
    std::string source;   // the repository that holds regress, as the user gave it
    fs::path folder;      // that holds regress.toml
};

struct JobFile {
    fs::path path;  // from the repository's top
    std::string text;
    std::string next_step;  // empty if the service finds the file by itself
};

// Throws OptionError, which names `source_option`, if the service could not get regress from that source.
JobFile job_file(const git::Repository& repository, const JobWanted& wanted, const Place& source_option);

// The service that the repository seems to use, unless it has a job for the gate there already. Else empty.
std::string service_without_a_gate(const git::Repository& repository);

const char* github_job();
const char* gitlab_job();

}  // namespace regress::ci
