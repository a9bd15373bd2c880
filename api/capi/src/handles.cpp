#include "api/capi/src/handles.h"

#include <condition_variable>
#include <mutex>
#include <unordered_map>

namespace capi {
namespace {

/// Its mutex also guards each object's `owner` and `is_busy`.
struct Table {
  std::mutex mutex;
  std::condition_variable released;
  std::unordered_map<void *, std::shared_ptr<Object>> objects;
  uintptr_t last_number = 0;
};

/// Never destroyed, as a program may use handles from its own destructors.
Table &table() {
  static auto *const only = new Table;
  return *only;
}

std::vector<std::shared_ptr<Object>> roots_of(std::initializer_list<void *> handles) {
  std::vector<std::shared_ptr<Object>> roots;
  for (void *handle : handles)
    if (const auto found = table().objects.find(handle); found != table().objects.end()) {
      const Object *root = found->second.get();
      while (root->owner)
        root = root->owner;
      roots.push_back(table().objects.at(root->handle));
    }
  return roots;
}

} // namespace

void *issue(const std::shared_ptr<Object> &object) {
  const std::lock_guard lock{table().mutex};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced
  object->handle = reinterpret_cast<void *>(++table().last_number);
  table().objects.emplace(object->handle, object);
  return object->handle;
}

std::shared_ptr<Object> find(void *handle) {
  const std::lock_guard lock{table().mutex};
  const auto found = table().objects.find(handle);
  return found == table().objects.end() ? nullptr : found->second;
}

Claim::Claim(std::initializer_list<void *> handles) {
  std::unique_lock lock{table().mutex};
  while (std::ranges::any_of(roots = roots_of(handles), &Object::is_busy)) {
    if (InCallback::now())
      throw Failure{ML_ERROR_NOT_SUPPORTED, "the model is busy, and a callback cannot wait for it; "
                                            "it may only call ml_train_model_cancel"};
    roots.clear();
    table().released.wait(lock);
  }
  for (const auto &root : roots)
    root->is_busy = true;
}

Claim::~Claim() {
  {
    const std::lock_guard lock{table().mutex};
    for (const auto &root : roots)
      root->is_busy = false;
  }
  table().released.notify_all();
}

void Claim::attach(Object &owner, Object &part) const {
  const std::lock_guard lock{table().mutex};
  owner.parts.push_back(&part);
  part.owner = &owner;
}

void Claim::detach(Object &part) const {
  const std::lock_guard lock{table().mutex};
  std::erase(part.owner->parts, &part);
  part.owner = nullptr;
}

void Claim::destroy(Object &object) {
  for (Object *part : object.parts)
    destroy(*part);
  const std::lock_guard lock{table().mutex};
  destroyed.push_back(table().objects.at(object.handle));
  table().objects.erase(object.handle);
}

} // namespace capi
