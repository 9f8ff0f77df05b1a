# Added to this release's project, to compile each target as one file: most of the time goes to
# headers and their templates.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# The first two set a macro before they include fmt, and the third repeats another file's constant.
cmake_language(DEFER CALL set_source_files_properties store/format.cpp runtime/log.cpp
               runtime/slurm_srun.cpp DIRECTORY store runtime
               PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
