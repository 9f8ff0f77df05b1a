#pragma once

// The commands that share the executable bg-tools.

namespace bg {

namespace kill_command {
int main(int argc, char** argv);
}
namespace inbox_command {
int main(int argc, char** argv);
}
namespace report_command {
int main(int argc, char** argv);
}
namespace result_command {
int main(int argc, char** argv);
}
namespace queue_command {
int main(int argc, char** argv);
}
namespace edit_command {
int main(int argc, char** argv);
}
namespace restart_command {
int main(int argc, char** argv);
}
namespace resume_command {
int main(int argc, char** argv);
}
namespace clean_command {
int main(int argc, char** argv);
}
namespace store_command {
int main(int argc, char** argv);
}
namespace send_command {
int main(int argc, char** argv);
}
namespace attach_command {
int main(int argc, char** argv);
}
namespace top_command {
int main(int argc, char** argv);
}
namespace fusion_command {
int main(int argc, char** argv);
}
namespace hook_command {
int main(int argc, char** argv);
}
namespace mcp_command {
int main(int argc, char** argv);
}
namespace setup_command {
int main(int argc, char** argv);
}

}  // namespace bg
