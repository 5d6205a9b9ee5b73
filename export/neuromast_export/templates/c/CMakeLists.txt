cmake_minimum_required(VERSION 3.13)
project(${name} C)

add_library(${name} STATIC src/${name}.c src/${name}_self_test.c)
target_include_directories(${name} PUBLIC src)
target_compile_features(${name} PRIVATE c_std_99)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_CROSSCOMPILING)
  add_executable(${name}_example extras/example.c)
  target_link_libraries(${name}_example ${name})
endif()
