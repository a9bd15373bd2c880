#include "nntrainer/base/output_claim.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/random.h"

#include <fcntl.h>
#include <unistd.h>

#include <limits>

// Each save replaces the output, so a lock on that would not last. A claim is instead a lock on one
// byte of the folder, which the name chooses. A folder takes only shared locks, so each claimant
// looks for the others.
namespace nntrainer {
namespace {

/// A `count` of 0 means all from `first` on. Returns the type that the system answers with.
int lock(int folder, int command, short type, off_t first, off_t count) {
  struct flock range {};
  range.l_type = type;
  range.l_start = first;
  range.l_len = count;
  return fcntl(folder, command, &range) == 0 ? range.l_type : F_UNLCK;
}

} // namespace

OutputClaim::OutputClaim(const std::string &path) {
  const size_t name_start = path.rfind('/') + 1;
  const uint64_t hash = Random{0}.fork(path.substr(name_start)).bits();
  const auto byte = static_cast<off_t>(hash % std::numeric_limits<off_t>::max());
  folder = open((path.substr(0, name_start) + ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  const auto has_rival = [&] { return lock(folder, F_OFD_GETLK, F_WRLCK, byte, 1) != F_UNLCK; };
  while (!has_rival()) {
    lock(folder, F_OFD_SETLK, F_RDLCK, byte, 1);
    if (!has_rival())
      return;
    // Two came at once, and each may have seen the other.
    lock(folder, F_OFD_SETLK, F_UNLCK, byte, 1);
  }
  close(folder);
  fail("{}: another run is writing it; wait for that one, or name another output", path);
}

OutputClaim::~OutputClaim() {
  if (folder < 0)
    return;
  lock(folder, F_OFD_SETLK, F_UNLCK, 0, 0); // a forked child would keep it open
  close(folder);
}

} // namespace nntrainer
