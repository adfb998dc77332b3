function [file, folder, filter] = uigetfile(varargin)
  file = bm_answer('file', 0);
  folder = [bm_state().home '/'];
  filter = 1;
end
