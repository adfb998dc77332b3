function choice = menu(question, varargin)
  choice = 1;
  bm_guessed(char(question)(1, :), '1');
end
