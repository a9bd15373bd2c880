/* The part of Tizen's ML API that reads what nntrainer.h returns. Each gives an ml_error_e. */
#ifndef NNTR_NNSTREAMER_H
#define NNTR_NNSTREAMER_H

#include "ml-api-common.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

int ml_tensors_info_get_count(ml_tensors_info_h info, unsigned int *count);
/** The caller frees the name. */
int ml_tensors_info_get_tensor_name(ml_tensors_info_h info, unsigned int index, char **name);
int ml_tensors_info_get_tensor_type(ml_tensors_info_h info, unsigned int index,
                                    ml_tensor_type_e *type);
/** b, c, h, w, and then zeros. */
int ml_tensors_info_get_tensor_dimension(ml_tensors_info_h info, unsigned int index,
                                         ml_tensor_dimension dimension);
/** In bytes; with the index -1, of all tensors. */
int ml_tensors_info_get_tensor_size(ml_tensors_info_h info, int index, size_t *size);
int ml_tensors_info_destroy(ml_tensors_info_h info);

/** The values live as long as `data`. The size is in bytes. */
int ml_tensors_data_get_tensor_data(ml_tensors_data_h data, unsigned int index, void **values,
                                    size_t *size);
int ml_tensors_data_destroy(ml_tensors_data_h data);

#ifdef __cplusplus
}
#endif

#endif
