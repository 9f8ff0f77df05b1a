add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_link_options(-Wl,--gc-sections)

# GCC raises this one falsely for aggregates that hold a std::optional<std::string>.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

if(BG_WERROR)
  add_compile_options(-Werror)
endif()

if(BG_SANITIZE)
  if(BG_STATIC)
    message(FATAL_ERROR "The sanitizers need shared libraries. Add -DBG_STATIC=OFF.")
  endif()
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  # The messages of these three checks would fill over 30 MB, which each process's leak check reads.
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-fsanitize-trap=null BG_HAS_SANITIZE_TRAP)
  if(BG_HAS_SANITIZE_TRAP)
    add_compile_options(-fsanitize-trap=null,alignment,pointer-overflow)
  endif()
  # Their data is full of pointers, which every process would otherwise relocate.
  add_link_options(-no-pie)
endif()

if(BG_STATIC)
  # Without relocations, all supervisors share the pages of their constant data.
  add_compile_options(-fno-pie)
  add_link_options(-no-pie)
endif()
