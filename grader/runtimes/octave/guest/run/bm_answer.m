function answer = bm_answer(prompt, default)
  % What a person would type when asked for text.
  files = bm_state().data_files;
  answer = default;
  if ~isempty(files) && ~isempty(regexpi(prompt, 'file|path|\.mat|matrix|data', 'once'))
    answer = files{1};
  elseif ~isempty(regexpi(prompt, 'y(es)?\s*/\s*n', 'once'))
    answer = 'y';
  end
end
