/* How a value lies in a parameter or a variable, by the rules of a C struct.
 *
 * PTX shows a struct only as so many bytes, so `{u32=4,f32[16]=iota}` could hold the array or point to it.
 * The size decides: a parameter's arrays are pointers unless only the other reading fits, and a variable's
 * lie in it unless only pointers fit. */
#ifndef WS_CLI_BARE_LAYOUT_H
#define WS_CLI_BARE_LAYOUT_H

#include "cli/bare/value.h"
#include "frontend/module.h"

/* These settle which arrays are inline, or fail if the value does not fit. */
enum ws_status ws_fit_parameter(struct ws_given_value *value, const struct ptx_variable *parameter,
                                struct ws_error *error);
/* The value may be shorter than the variable. */
enum ws_status ws_fit_variable(struct ws_given_value *value, const struct ptx_variable *variable,
                               struct ws_error *error);

uint64_t ws_value_size(const struct ws_given_value *value);

/* The offset of a field that follows `end` bytes of its struct. */
uint64_t ws_field_offset(const struct ws_given_value *field, uint64_t end);

/* What to read a number without a type as; NULL if the declaration does not say. */
const struct ws_element_type *ws_declared_type(const struct ptx_variable *variable);

#endif
