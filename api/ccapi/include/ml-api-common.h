/* The error codes and tensor types that nntrainer's APIs share with Tizen's ML API. */
#ifndef NNTR_ML_API_COMMON_H
#define NNTR_ML_API_COMMON_H

#include <errno.h>

typedef enum {
  ML_ERROR_NONE = 0,
  /** A null or dead handle, or a bad key, value, name, graph or file. */
  ML_ERROR_INVALID_PARAMETER = -EINVAL,
  ML_ERROR_TRY_AGAIN = -EAGAIN,
  ML_ERROR_PERMISSION_DENIED = -EACCES,
  ML_ERROR_OUT_OF_MEMORY = -ENOMEM,
  /** Any other failure, such as a short weight file or a data callback that failed. */
  ML_ERROR_UNKNOWN = -1073741824,
  ML_ERROR_TIMED_OUT = -1073741823,
  /** A call that the model's state does not allow. */
  ML_ERROR_NOT_SUPPORTED = -1073741822
} ml_error_e;

typedef enum {
  ML_TENSOR_TYPE_INT32,
  ML_TENSOR_TYPE_UINT32,
  ML_TENSOR_TYPE_INT16,
  ML_TENSOR_TYPE_UINT16,
  ML_TENSOR_TYPE_INT8,
  ML_TENSOR_TYPE_UINT8,
  ML_TENSOR_TYPE_FLOAT64,
  ML_TENSOR_TYPE_FLOAT32,
  ML_TENSOR_TYPE_INT64,
  ML_TENSOR_TYPE_UINT64,
  ML_TENSOR_TYPE_FLOAT16,
  ML_TENSOR_TYPE_UNKNOWN
} ml_tensor_type_e;

#define ML_TENSOR_RANK_LIMIT 16
typedef unsigned int ml_tensor_dimension[ML_TENSOR_RANK_LIMIT];

typedef void *ml_tensors_info_h;
typedef void *ml_tensors_data_h;

#endif
