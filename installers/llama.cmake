# llama-cpp-python asks for llama.cpp's "common" library but never loads it. It is half of the build.
set(LLAMA_BUILD_COMMON OFF)
