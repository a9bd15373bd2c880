// A chat with a language model: each line of input is a question.

#include <nntr/model.h>

#include <iostream>

int main(int argc, char **argv) try {
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " MODEL\n";
    return 2;
  }
  nntr::Model model = nntr::Model::load(argv[1]);
  const nntr::GenerateOptions options{.max_tokens = 256, .on_text = [](std::string_view piece) {
                                        std::cout << piece << std::flush;
                                      }};

  // Each call gets the whole chat, and the model reuses its work on the part that it has seen.
  std::vector<nntr::Message> chat;
  for (std::string question; std::cerr << "> " && std::getline(std::cin, question);) {
    chat.push_back({"user", question});
    chat.push_back({"assistant", model.chat(chat, options).text});
    std::cout << '\n';
  }
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
