function answer = bm_answer(prompt)
  % What a person would type. Only the data file's name is certain, so the host is told of any other answer.
  USUAL = {
    'y(es)?\s*/\s*n', 'y'
    'choose|select|option|type|mode|which|\<1\s*[-:).]', '1'
    'gamma|discount', '0.9'
    'epsilon|alpha|rate', '0.5'
    'trials|episodes|iterations', '3000'
    '.', '1'
  };
  has = @(pattern) ~isempty(regexpi([prompt ' '], pattern, 'once'));
  files = bm_state().data_files;
  if ~isempty(files) && has('file|\.mat|path (of|to) .*(matrix|data|reward)') && ~has(USUAL{1})
    answer = files{1};
  else
    answer = USUAL{find(cellfun(has, USUAL(:, 1)), 1), 2};
    bm_guessed(prompt, answer);
  end
end
