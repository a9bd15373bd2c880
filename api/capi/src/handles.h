#pragma once

#include "api/capi/src/calls.h"

#include <memory>

// A handle is a number that is never used twice, so a dead one is told from a live one without
// touching freed memory.
namespace capi {

/// What a handle stands for. Each kind has a `static constexpr` name, `kind`.
struct Object {
  virtual ~Object() = default;

  void *handle = nullptr;
  /// Changed through Claim alone.
  Object *owner = nullptr;
  std::vector<Object *> parts;
  bool is_busy = false;
};

void *issue(const std::shared_ptr<Object> &object);
/// Null for a handle that is not live.
std::shared_ptr<Object> find(void *handle);

template <class T> T &as(Object *object, void *handle) {
  if (auto *wanted = dynamic_cast<T *>(object))
    return *wanted;
  refuse("the handle of the {} {}", T::kind,
         !handle  ? "is NULL"
         : object ? "is of another kind"
                  : "has been destroyed, or never was one");
}

/// The right of one call to some objects, to their owners, and to all that those own. It waits
/// until it can have them all at once.
class Claim {
public:
  Claim(std::initializer_list<void *> handles);
  Claim(const Claim &) = delete;
  ~Claim();

  /// For one of the handles.
  template <class T> T &get(void *handle) const { return as<T>(find(handle).get(), handle); }
  /// Likewise, and it must have no owner.
  template <class T> T &get_free(void *handle) const {
    T &object = get<T>(handle);
    if (object.owner)
      refuse("the {} has been handed over, and its owner will free it", T::kind);
    return object;
  }

  void attach(Object &owner, Object &part) const;
  /// Hands the owner's part of that kind, if it has one, back to the caller.
  template <class T> void replace(Object &owner, T &part) const {
    const auto old =
        std::ranges::find_if(owner.parts, [](Object *each) { return dynamic_cast<T *>(each); });
    if (old != owner.parts.end())
      detach(**old);
    attach(owner, part);
  }
  /// With all that it owns. They are freed as the claim ends.
  void destroy(Object &object);

private:
  void detach(Object &part) const;

  std::vector<std::shared_ptr<Object>> roots, destroyed;
};

/// The body of a function that makes an object.
template <class Make> int create(void **handle, Make &&make) {
  return guarded([&] {
    given(handle, "the place for the handle");
    *handle = issue(make());
  });
}

/// The body of a function that works on one object.
template <class T, class Body> void use(void *handle, Body &&body) {
  const Claim claim{handle};
  body(claim.get<T>(handle));
}

template <class T> int destroy(void *handle) {
  return guarded([&] {
    Claim claim{handle};
    claim.destroy(claim.get_free<T>(handle));
  });
}

} // namespace capi
