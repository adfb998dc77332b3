function answers = inputdlg(prompts, ~, ~, answers, varargin)
  if nargin < 4
    answers = cellfun(@(prompt) bm_answer(prompt, '1'), cellstr(prompts), 'UniformOutput', false);
  end
  answers = answers(:);
end
