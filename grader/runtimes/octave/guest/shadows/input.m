function answer = input(prompt, varargin)
  prompt = bm_plain(prompt){1};
  answer = bm_answer(prompt, '1');
  wants_text = nargin > 1;
  if ~wants_text && isempty(regexpi(prompt, 'file|path', 'once'))
    answer = '1';
  end
  printf('%s%s\n', do_string_escapes(prompt), answer);
  if ~wants_text && strcmp(answer, '1')
    answer = 1;
  end
end
