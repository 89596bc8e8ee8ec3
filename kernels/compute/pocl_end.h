// Closes what pocl_builtins.h opens.
#pragma clang attribute pop
