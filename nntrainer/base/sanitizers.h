#pragma once

// Each is 1 under that sanitizer, and otherwise 0 or undefined. GCC and Clang say it differently.
#ifdef __clang__
#define NNTR_HAS_ASAN __has_feature(address_sanitizer)
#define NNTR_HAS_TSAN __has_feature(thread_sanitizer)
#else
#define NNTR_HAS_ASAN __SANITIZE_ADDRESS__
#define NNTR_HAS_TSAN __SANITIZE_THREAD__
#endif
