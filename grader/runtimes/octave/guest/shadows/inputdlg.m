function answers = inputdlg(prompts, ~, ~, answers, varargin)
  if nargin < 4
    answers = cellfun(@bm_answer, cellstr(prompts), 'UniformOutput', false);
  end
  answers = answers(:);
end
