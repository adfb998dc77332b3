function answer = questdlg(~, ~, varargin)
  % The default button, which is named last.
  answer = [{'Yes'}, varargin]{end};
end
